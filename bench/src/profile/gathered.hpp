#pragma once

// What the processes of one run have counted, joined across ranks.

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "platform/tally.hpp"

namespace teamtune {

/// One kernel, region or size of an MPI call. The count and the seconds are those of the rank with the most.
struct Spent {
  tally::Kind kind{};
  std::string name;
  std::string kokkos_name;
  /// As in a row. Where sizes are joined, `first` is the smallest and `largest_bytes` the largest.
  std::int64_t first = 0;
  std::int64_t second = 0;
  std::int64_t largest_bytes = 0;

  std::int64_t count = 0;
  double seconds = 0;
  /// Over all ranks, those without it too.
  double mean_rank_seconds = 0;
  /// Of single launches, on any rank. The spread is their standard deviation over their mean.
  double least = 0;
  double most = 0;
  double spread = 0;
  /// Whether only some of the launches were timed.
  bool is_sampled = false;

  double imbalance() const { return mean_rank_seconds > 0 ? seconds / mean_rank_seconds : 1; }
};

class Gathered {
 public:
  /// Reads every tally in the folder, as far as its process got with it.
  explicit Gathered(const std::filesystem::path& folder);

  /// As the lowest rank that has it last gave it; empty when none did.
  std::string fact(const std::string& key) const;
  /// Those that left a tally, and those that the launcher says it started.
  std::size_t ranks() const { return ranks_.size(); }
  std::size_t launched_ranks() const { return launched_ranks_; }

  // Each of these has the most time first.
  std::vector<Spent> kernels() const;
  std::vector<Spent> regions() const;
  std::vector<Spent> calls() const;
  /// With the sizes between two powers of two joined.
  std::vector<Spent> calls_by_power_of_two() const;
  std::vector<Spent> rows_named(const std::string& kokkos_name, tally::Kind kind) const;

  /// The most that one rank spent in kernels; and in MPI calls whose names start so.
  double kernel_seconds() const;
  double call_seconds(std::string_view start) const;

 private:
  struct Counted {
    int rank;
    std::string name;
    tally::Row row;
  };
  using Filter = std::function<bool(const Counted&)>;

  void read(const std::filesystem::path& file);
  /// Joins the rows with one name, and with the same numbers once `first` has gone through `class_of`.
  std::vector<Spent> join(const Filter& is_wanted, std::int64_t (*class_of)(std::int64_t) = nullptr) const;
  double most_on_a_rank(const Filter& is_wanted) const;

  std::vector<Counted> rows_;
  std::map<std::string, std::map<int, std::string>> facts_;
  std::set<int> ranks_;
  std::size_t launched_ranks_ = 1;
};

/// For a run without any.
std::string why_no_kernels(const Gathered& gathered);

}  // namespace teamtune
