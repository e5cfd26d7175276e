#include "profile/gathered.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <teamtune/files.hpp>
#include <tuple>

#include "profile/names.hpp"

namespace teamtune {
namespace {

bool is_kernel(tally::Kind kind) {
  return kind == tally::Kind::kernel || kind == tally::Kind::reduction || kind == tally::Kind::scan;
}
bool is_call(tally::Kind kind) { return kind == tally::Kind::call || kind == tally::Kind::rounded_call; }

// Launches after the last that was timed count as that one.
tally::Row with_all_launches(tally::Row row) {
  const auto rest = static_cast<double>(row.timed > 0 ? std::max<std::int64_t>(0, row.count - row.covered) : 0);
  row.seconds += rest * row.latest;
  row.squares += rest * row.latest * row.latest;
  return row;
}

// Two names that are alike in brief are given in full.
std::vector<Spent> with_readable_names(std::vector<Spent> all) {
  std::map<std::string, int> uses;
  for (Spent& spent : all) ++uses[spent.name = readable_name(spent.kokkos_name)];
  for (Spent& spent : all) {
    if (uses[spent.name] > 1) spent.name = readable_name(spent.kokkos_name, false);
  }
  return all;
}

}  // namespace

Gathered::Gathered(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  for (const auto& file : files) read(file);
}

void Gathered::read(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  int rank = 0;
  for (std::size_t start = 0; start < bytes.size(); start += tally::block_bytes) {
    std::string_view block = std::string_view(bytes).substr(start, tally::block_bytes);
    for (tally::Row row{}; block.size() > sizeof row; block.remove_prefix(row.size)) {
      std::memcpy(&row, block.data(), sizeof row);
      if (row.size <= sizeof row || row.size > block.size()) break;
      const std::string_view padded = block.substr(sizeof row, row.size - sizeof row);
      const std::string name(padded.substr(0, padded.find('\0')));
      if (row.kind != tally::Kind::fact) {
        rows_.push_back({.rank = rank, .name = name, .row = with_all_launches(row)});
        continue;
      }
      const std::string key = name.substr(0, name.find('='));
      const std::string value = name.substr(name.find('=') + 1);
      if (key == tally::rank_fact) ranks_.insert(rank = std::atoi(value.c_str()));
      if (key == tally::ranks_fact) launched_ranks_ = std::max<std::size_t>(launched_ranks_, std::atoi(value.c_str()));
      facts_[key][rank] = value;
    }
  }
}

std::string Gathered::fact(const std::string& key) const {
  const auto found = facts_.find(key);
  return found == facts_.end() ? "" : found->second.begin()->second;
}

std::vector<Spent> Gathered::join(const Filter& is_wanted, std::int64_t (*class_of)(std::int64_t)) const {
  std::map<std::tuple<std::string, std::int64_t, std::int64_t, bool>, std::vector<const Counted*>> groups;
  for (const Counted& counted : rows_) {
    const tally::Row& row = counted.row;
    const bool stays_apart = class_of == nullptr && row.kind == tally::Kind::rounded_call;
    if (is_wanted(counted))
      groups[{counted.name, class_of != nullptr ? class_of(row.first) : row.first, row.second, stays_apart}].push_back(
          &counted);
  }
  std::vector<Spent> all;
  for (const auto& [key, group] : groups) {
    const Counted& some = *group.front();
    Spent spent{.kind = some.row.kind,
                .name = some.name,
                .kokkos_name = some.name,
                .first = some.row.first,
                .second = some.row.second};
    std::map<int, std::pair<std::int64_t, double>> by_rank;
    double launches = 0;
    double seconds = 0;
    double squares = 0;
    for (const Counted* counted : group) {
      const tally::Row& row = counted->row;
      auto& [rank_count, rank_seconds] = by_rank[counted->rank];
      spent.count = std::max(spent.count, rank_count += row.count);
      spent.seconds = std::max(spent.seconds, rank_seconds += row.seconds);
      spent.first = std::min(spent.first, row.first);
      spent.largest_bytes = std::max(spent.largest_bytes, row.first);
      if (row.timed > 0) spent.least = spent.most == 0 ? row.least : std::min(spent.least, row.least);
      spent.most = std::max(spent.most, row.most);
      // The last launch may have been in flight when its process died.
      spent.is_sampled = spent.is_sampled || (row.timed > 0 && row.timed + 1 < row.count);
      launches += static_cast<double>(row.count);
      seconds += row.seconds;
      squares += row.squares;
    }
    spent.mean_rank_seconds = seconds / static_cast<double>(std::max<std::size_t>(1, ranks()));
    if (squares > 0) spent.spread = std::sqrt(std::max(0.0, (squares * launches / (seconds * seconds)) - 1));
    all.push_back(std::move(spent));
  }
  std::ranges::stable_sort(all, std::greater<>(), &Spent::seconds);
  return all;
}

std::vector<Spent> Gathered::kernels() const {
  return with_readable_names(join([](const Counted& counted) { return is_kernel(counted.row.kind); }));
}

std::vector<Spent> Gathered::regions() const {
  return with_readable_names(join([](const Counted& counted) { return counted.row.kind == tally::Kind::region; }));
}

std::vector<Spent> Gathered::calls() const {
  return join([](const Counted& counted) { return is_call(counted.row.kind); });
}

std::vector<Spent> Gathered::calls_by_power_of_two() const {
  return join([](const Counted& counted) { return is_call(counted.row.kind); },
              [](std::int64_t bytes) -> std::int64_t {
                return bytes == 0 ? -1 : std::bit_width(static_cast<std::uint64_t>(bytes - 1));
              });
}

std::vector<Spent> Gathered::rows_named(const std::string& kokkos_name, tally::Kind kind) const {
  return join([&](const Counted& counted) { return counted.row.kind == kind && counted.name == kokkos_name; });
}

double Gathered::most_on_a_rank(const Filter& is_wanted) const {
  std::map<int, double> by_rank;
  double most = 0;
  for (const Counted& counted : rows_) {
    if (is_wanted(counted)) most = std::max(most, by_rank[counted.rank] += counted.row.seconds);
  }
  return most;
}

double Gathered::kernel_seconds() const {
  return most_on_a_rank([](const Counted& counted) { return is_kernel(counted.row.kind); });
}

double Gathered::call_seconds(std::string_view start) const {
  return most_on_a_rank(
      [&](const Counted& counted) { return is_call(counted.row.kind) && counted.name.starts_with(start); });
}

std::string why_no_kernels(const Gathered& gathered) {
  if (gathered.fact(tally::kokkos_fact).empty())
    return "no Kokkos was seen: the program has none, loads a tool of its own, or has one built without "
           "Kokkos_ENABLE_LIBDL";
  return "no kernel was seen: the program launches none, or sets Kokkos's tool callbacks itself";
}

}  // namespace teamtune
