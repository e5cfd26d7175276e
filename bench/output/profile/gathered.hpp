#pragma once

// What the processes of one run have counted, joined across ranks.

#include <functional>
#include <set>

#include "output/profile/counts.hpp"
#include "platform/process/command_line.hpp"

namespace teamtune {

/// One kernel, region, copy, fence or size of an MPI call. The counts and the seconds are those of the rank with the
/// most.
struct Spent {
  counters::Kind kind{};
  std::string name;
  std::string kokkos_name;
  /// As in a row. Where sizes are joined, `first` is the smallest and `largest_bytes` the largest.
  std::int64_t first = 0;
  std::int64_t second = 0;
  std::int64_t largest_bytes = 0;

  /// Of a kernel: its place among all, by their first launches.
  std::size_t order = 0;

  std::int64_t count = 0;
  /// Of a region's entries, those made while it was open.
  std::int64_t nested = 0;
  double bytes = 0;
  double seconds = 0;
  std::map<int, double> rank_seconds{};
  /// Over all ranks, those without it too.
  double mean_rank_seconds = 0;
  /// Of single launches, on any rank. The spread is their standard deviation over their mean.
  double least = 0;
  double most = 0;
  double spread = 0;
  /// Whether only some of the launches were timed.
  bool is_sampled = false;
  bool was_left_open = false;

  /// Of a call: its seconds without those spent waiting for late ranks, and only those.
  double cost_seconds = 0;
  double late_seconds = 0;
  /// The calls that started and completed its requests, and the part of the seconds that is theirs.
  std::set<std::string> later_calls{};
  double later_seconds = 0;

  double imbalance() const { return mean_rank_seconds > 0 ? seconds / mean_rank_seconds : 1; }
  double mean_seconds() const { return seconds / static_cast<double>(std::max<std::int64_t>(1, count - nested)); }
};

/// A time for which a program kept Kokkos's events from the profile.
struct Unseen {
  /// As in "regions".
  std::set<std::string> events;
  /// From when on, counted back from the end of the run; and for how long on the rank with the most.
  double seconds_before_end = 0;
  double seconds = 0;

  bool has_kernels() const;
};

struct Gathered : Counts {
  using SecondsOf = double (*)(const Counted&);
  using Filter = std::function<bool(const Counted&)>;

  /// The run must have just ended.
  explicit Gathered(const std::filesystem::path& folder);

  /// In the order of their first launches.
  std::vector<Spent> kernels_in_order() const;

  // Each of these has the most time first.
  std::vector<Spent> kernels() const;
  /// Regions or sections.
  std::vector<Spent> spans(counters::Kind kind) const;
  std::vector<Spent> copies() const;
  std::vector<Spent> fences() const;
  /// Each MPI function with its own time.
  std::vector<Spent> calls() const;
  /// The same, but a call that makes a request has the time of the calls that start and complete it. The sizes between
  /// two powers of two may be joined.
  std::vector<Spent> exchanges(bool by_power_of_two) const;

  /// What each rank spent on these rows, and the most that one did.
  std::map<int, double> by_rank(const Filter& is_wanted, SecondsOf seconds_of = nullptr) const;
  double most_on_a_rank(const Filter& is_wanted, SecondsOf seconds_of = nullptr) const;
  double kernel_seconds() const { return most_on_a_rank(&Counted::is_kernel); }
  double call_seconds() const { return most_on_a_rank(&Counted::is_call); }
  /// On the rank with the least, as the others also wait for that one.
  double mpi_start_seconds() const;
  Unseen unseen() const;
};

/// For a run without any.
std::string why_no_kernels(const Gathered& gathered, const CommandLine& command);

}  // namespace teamtune
