#include "output/profile/gathered.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <tuple>

#include "output/profile/late_ranks.hpp"
#include "platform/kernel_names.hpp"
#include "platform/process/preloadable.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/grouping.hpp"

namespace teamtune {
namespace {

struct OnRank {
  /// By the name of the call that started or completed them; its own are under an empty one.
  std::map<std::string, std::int64_t> counts;
  std::int64_t nested = 0;
  double bytes = 0;
  double late_seconds = 0;
  double later_seconds = 0;
};

Spent joined(const std::vector<const Counted*>& group, std::size_t ranks) {
  const Counted& some = *group.front();
  Spent spent{.kind = some.row.kind,
              .name = some.name,
              .kokkos_name = some.name,
              .first = some.row.first,
              .second = some.row.second};
  std::map<int, OnRank> by_rank;
  double launches = 0;
  double seconds = 0;
  double squares = 0;
  for (const Counted* counted : group) {
    const counters::Row& row = counted->row;
    OnRank& own = by_rank[counted->rank];
    const bool is_later = !counted->later_call.empty();
    // A persistent request is made once, and runs as often as it is started.
    if (!is_later || counted->later_call.starts_with("MPI_Start"))
      spent.count = std::max(spent.count, own.counts[counted->later_call] += row.count);
    spent.nested = std::max(spent.nested, own.nested += row.nested);
    spent.bytes = std::max(spent.bytes, own.bytes += static_cast<double>(row.bytes));
    const double rank_seconds = spent.rank_seconds[counted->rank] += row.seconds;
    spent.seconds = std::max(spent.seconds, rank_seconds);
    spent.late_seconds = std::max(spent.late_seconds, own.late_seconds += counted->late_seconds);
    spent.cost_seconds = std::max(spent.cost_seconds, rank_seconds - own.late_seconds);
    if (is_later) {
      spent.later_calls.insert(counted->later_call);
      spent.later_seconds = std::max(spent.later_seconds, own.later_seconds += row.seconds);
    }
    if (row.kind == counters::Kind::rounded_call) spent.kind = row.kind;
    spent.first = std::min(spent.first, row.first);
    spent.largest_bytes = std::max(spent.largest_bytes, row.first);
    if (row.timed > 0) spent.least = spent.most == 0 ? row.least : std::min(spent.least, row.least);
    spent.most = std::max(spent.most, row.most);
    spent.is_sampled = spent.is_sampled || (!counted->is_mpi() && row.timed > 0 && row.timed + row.nested < row.count);
    spent.was_left_open = spent.was_left_open || row.was_left_open;
    launches += static_cast<double>(row.count - row.nested);
    seconds += row.seconds;
    squares += row.squares;
  }
  spent.mean_rank_seconds = seconds / static_cast<double>(std::max<std::size_t>(1, ranks));
  if (squares > 0) spent.spread = std::sqrt(std::max(0.0, (squares * launches / (seconds * seconds)) - 1));
  return spent;
}

// Joins the rows with one name and the same numbers. They are in the order in which a rank first met them.
std::vector<Spent> join(const std::vector<Counted>& rows, const Gathered::Filter& is_wanted, std::size_t ranks,
                        bool by_power_of_two = false) {
  const auto key_of = [&](const Counted* counted) {
    const counters::Row& row = counted->row;
    const std::int64_t size =
        by_power_of_two && row.first > 0
            ? 1 + static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(row.first - 1)))
            : row.first;
    return std::tuple(std::string_view(counted->name), size, row.second,
                      !by_power_of_two && row.kind == counters::Kind::rounded_call);
  };
  std::vector<Spent> all;
  for (const auto& group : grouped(those_where(rows, is_wanted), key_of)) all.push_back(joined(group, ranks));
  return all;
}

std::vector<Spent> most_time_first(std::vector<Spent> all) {
  std::ranges::stable_sort(all, std::greater<>(), &Spent::seconds);
  return all;
}

// Two names that are alike in brief are given in full. Kernels that Kokkos gives one name are numbered.
std::vector<Spent> with_readable_names(std::vector<Spent> all) {
  std::map<std::string, std::map<std::string, int>> uses;
  for (Spent& spent : all) ++uses[spent.name = readable_name(spent.kokkos_name)][spent.kokkos_name];
  std::map<std::string, int> numbers;
  for (Spent& spent : all) {
    const auto& alike = uses[spent.name];
    if (alike.size() > 1 && spent.first == 0) {
      spent.name = readable_name(spent.kokkos_name, false);
    } else if (alike.size() > 1 || alike.begin()->second > 1) {
      spent.name += fmt::format(" #{}", ++numbers[spent.name]);
    }
  }
  return all;
}

bool is_static(const std::filesystem::path& program) {
  const Descriptor file(::open(program.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const char* why = view::why_not_preloadable(file.get(), program.c_str(), nullptr);
  const bool is_library = program.filename().string().find(".so") != std::string::npos;
  return !is_library && why != nullptr && std::string_view(why) == view::statically_linked;
}

}  // namespace

bool Unseen::has_kernels() const {
  return std::ranges::any_of(events, [](const std::string& name) { return name.ends_with("kernels"); });
}

Gathered::Gathered(const std::filesystem::path& folder) : Counts(folder) {
  if (ranks() > 1) find_time_for_late_ranks(rows);
}

std::vector<Spent> Gathered::kernels() const { return most_time_first(kernels_in_order()); }

std::vector<Spent> Gathered::kernels_in_order() const {
  std::vector<Spent> all = with_readable_names(join(rows, &Counted::is_kernel, ranks()));
  for (std::size_t order = 0; order < all.size(); ++order) all[order].order = order;
  return all;
}

std::vector<Spent> Gathered::spans(counters::Kind kind) const {
  const auto is_wanted = [&](const Counted& counted) { return counted.row.kind == kind && counted.row.count > 0; };
  return most_time_first(with_readable_names(join(rows, is_wanted, ranks())));
}

std::vector<Spent> Gathered::copies() const {
  const auto is_copy = [](const Counted& counted) { return counted.row.kind == counters::Kind::copy; };
  return most_time_first(join(rows, is_copy, ranks()));
}

std::vector<Spent> Gathered::fences() const {
  const auto is_fence = [](const Counted& counted) { return counted.row.kind == counters::Kind::fence; };
  std::vector<Spent> all = join(rows, is_fence, ranks());
  for (Spent& fence : all) fence.name = printable(fence.name);
  return most_time_first(std::move(all));
}

std::vector<Spent> Gathered::calls() const {
  std::vector<Counted> own = rows;
  for (Counted& call : own) {
    if (call.later_call.empty()) continue;
    call.name = std::exchange(call.later_call, "");
    call.row.first = call.row.second = 0;
    call.row.kind = counters::Kind::call;
  }
  return most_time_first(join(own, &Counted::is_call, ranks()));
}

std::vector<Spent> Gathered::exchanges(bool by_power_of_two) const {
  return most_time_first(join(rows, &Counted::is_call, ranks(), by_power_of_two));
}

std::map<int, double> Gathered::by_rank(const Filter& is_wanted, SecondsOf seconds_of) const {
  std::map<int, double> sums;
  for (const Counted& counted : rows) {
    if (is_wanted(counted)) sums[counted.rank] += seconds_of != nullptr ? seconds_of(counted) : counted.row.seconds;
  }
  return sums;
}

double Gathered::most_on_a_rank(const Filter& is_wanted, SecondsOf seconds_of) const {
  double most = 0;
  for (const auto& [rank, seconds] : by_rank(is_wanted, seconds_of)) most = std::max(most, seconds);
  return most;
}

double Gathered::mpi_start_seconds() const {
  const auto sums = by_rank([](const Counted& counted) { return counted.is_mpi() && !counted.is_call(); });
  return sums.empty() ? 0 : std::ranges::min(sums | std::views::values);
}

Unseen Gathered::unseen() const {
  Unseen unseen;
  for (const Counted& counted : rows) {
    if (counted.row.kind != counters::Kind::unseen || counted.row.seconds < 1e-6) continue;
    unseen.events.insert(counted.name);
    unseen.seconds = std::max(unseen.seconds, counted.row.seconds);
    unseen.seconds_before_end = std::max(unseen.seconds_before_end, ended_at - counted.row.least);
  }
  return unseen;
}

std::string why_no_kernels(const Gathered& gathered, const CommandLine& command) {
  const bool has_no_kokkos = gathered.fact(counters::kokkos_fact).empty();
  if (!gathered.fact(counters::static_fact).empty() ||
      (has_no_kokkos && std::ranges::any_of(programs_started_by(command), is_static)))
    return "the program is statically linked, so teamtune cannot see inside it; link it without -static";
  if (has_no_kokkos)
    return "no Kokkos was seen: the program has none, is statically linked, loads a tool of its own, or has one built "
           "without Kokkos_ENABLE_LIBDL";
  return gathered.unseen().has_kernels()
             ? "no kernel was seen, as the program replaced or paused Kokkos's tool callbacks"
             : "no kernel was seen: the program launches none";
}

}  // namespace teamtune
