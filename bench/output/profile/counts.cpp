#include "output/profile/counts.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "platform/clock.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// A launch that was under way when its process died counts up to the end of the run. Other launches after the last that
// was timed count as that one.
void cover_all_launches(counters::Row& row, double ended_at) {
  if (row.opened_at > 0) {
    const double seconds = std::max(0.0, ended_at - row.opened_at);
    if (row.kind == counters::Kind::unseen) return row.cover(1, seconds);
    row.add_time(seconds, 1);
    row.was_left_open = true;
  }
  row.cover(row.uncovered(), row.latest);
}

// `bytes` are all of the row's, with what follows it.
void take_call(std::string_view bytes, Counted& call) {
  if (const std::size_t parted = call.name.find(counters::separator); parted != std::string::npos) {
    call.later_call = call.name.substr(parted + 1);
    call.name.resize(parted);
  }
  call.row.seconds = static_cast<double>(call.row.ticks) * call.row.tick_seconds;
  counters::Samples samples{};
  if (!counters::has_samples(call.row.pattern) || bytes.size() < sizeof samples) return;
  std::memcpy(samples.data(), bytes.end() - sizeof samples, sizeof samples);
  call.samples.assign(samples.begin(),
                      samples.begin() + std::clamp<std::ptrdiff_t>(call.row.samples, 0, samples.size()));
  for (float& sample : call.samples) sample *= static_cast<float>(call.row.tick_seconds);
}

void read_counters(const std::filesystem::path& file, Counts& all) {
  std::ifstream in = open_input(file);
  int rank = 0;
  for (std::string bytes(counters::block_bytes, '\0'); in.read(bytes.data(), std::ssize(bytes));) {
    std::string_view block = bytes;
    for (counters::Row row{}; block.size() > sizeof row; block.remove_prefix(row.size)) {
      std::memcpy(&row, block.data(), sizeof row);
      if (row.size <= sizeof row || row.size > block.size()) break;
      const std::string_view padded = block.substr(sizeof row, row.size - sizeof row);
      const std::string name(padded.substr(0, padded.find('\0')));
      if (row.kind != counters::Kind::fact) {
        Counted& counted = all.rows.emplace_back(Counted{.rank = rank, .name = name, .row = row});
        if (counted.is_mpi()) {
          take_call(block.substr(0, row.size), counted);
        } else {
          cover_all_launches(counted.row, all.ended_at);
          counted.details =
              padded.substr(padded.size() - std::min(padded.size(), counters::details_bytes(row.kind, row.pattern)));
        }
        continue;
      }
      const std::string key = name.substr(0, name.find('='));
      const std::string value = name.substr(name.find('=') + 1);
      if (key == counters::rank_fact) rank = std::atoi(value.c_str());
      if (key == counters::ranks_fact)
        all.launched_ranks = std::max<std::size_t>(all.launched_ranks, std::atoi(value.c_str()));
      all.facts[key][rank] = value;
    }
  }
}

}  // namespace

Counts::Counts(const std::filesystem::path& folder) : ended_at(seconds_now()) {
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  for (const auto& file : files) {
    read_counters(file, *this);
    nodes += std::filesystem::is_empty(file) ? 0 : 1;
  }
  std::ranges::stable_sort(rows, {}, &Counted::rank);
}

std::string Counts::fact(const std::string& key) const {
  return facts.contains(key) ? facts.at(key).begin()->second : "";
}

}  // namespace teamtune
