#pragma once

// The part of online.hpp that needs no Kokkos to compile.

#include <functional>
#include <memory>
#include <string>
#include <teamtune/launch.hpp>
#include <teamtune/settings.hpp>
#include <utility>
#include <vector>

namespace teamtune {

/// The processes that tune together; one by default. See `ranks_of` in apply_mpi.hpp.
struct Ranks {
  int rank = 0;
  /// Replaces each value with the largest on any rank.
  std::function<void(double*, int)> maximum = [](double* /*values*/, int /*count*/) {};
};

struct OnlineOptions {
  /// The table to start from and add to; the one that TEAMTUNE_TABLE names when empty. With neither, nothing is saved.
  std::string table;
  /// Config axes besides team size and vector length, such as {"scratch", {"none", "level0"}}, each with its default
  /// first. Naming team_size or vector_length narrows it, and opens the team shape.
  std::vector<std::pair<std::string, std::vector<Value>>> axes;
  Ranks ranks;
  /// Promises that the kernel is right for every team size and vector length. `one_per_thread` implies it.
  bool any_team_shape = false;
};

namespace detail {

/// As OnlineTuner.
class Online {
 public:
  Online(std::string workload, Settings problem, OnlineOptions options);
  Online(Online&& other) noexcept;
  Online& operator=(Online&& other) noexcept;
  ~Online();

  /// Has the effect of exactly one launch. Until the tuner has settled, it may launch more often, it fences, and it is
  /// collective over the ranks. `factory` may be called more than once.
  void run(const LaunchFactory& factory);

  /// Whether it has its winner, and so no longer fences or communicates.
  bool settled() const;
  /// The winner once settled; until then the default.
  const Settings& config() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace detail
}  // namespace teamtune
