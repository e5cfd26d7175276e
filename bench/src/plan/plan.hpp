#pragma once

#include <functional>
#include <string>
#include <teamtune/lookup.hpp>
#include <teamtune/workload.hpp>
#include <unordered_map>
#include <vector>

#include "plan/request.hpp"

namespace teamtune {

inline constexpr double max_measurements = 10'000'000;

/// One workload's part of a run.
struct Job {
  const Workload* workload;
  std::vector<Settings> problems{};
  /// The config axes that the user replaced.
  std::vector<Axis> replaced{};
  /// The problem axes that were given as LOW:HIGH:auto. Of the problems that differ only in those, some are left out.
  std::vector<std::string> open_axes{};
  /// A digest of what is asked of each problem.
  std::string request{};
  /// Its place among the workloads asked for. Counting on from there deals small workloads to different shards.
  std::size_t position = 0;
  /// For `check`: the table's entries, by their problem's key.
  std::unordered_map<std::string, std::vector<TableRow>> entries{};

  bool needs_world() const { return workload->spec().family == Family::mpi; }
  /// The ranks that run one of its problems together; zero when one process runs it without MPI.
  int ranks_of(const Settings& problem) const;
};

/// A request, expanded into problems. It is made once, and handed to the workers.
struct Plan {
  Request request;
  std::vector<Job> jobs;

  std::size_t problems() const;
};

/// Needs neither Kokkos nor MPI. Throws InputError.
Plan make_plan(const Request& request);

/// The jobs that need a world, for one whose size a launcher has now decided.
Plan plan_for_world(Request request, int ranks);

/// Only the problems that `wanted` accepts.
Plan part_of(const Plan& plan, const std::function<bool(const Job&, const Settings&)>& wanted);
Plan shard_of(Plan plan, Shard shard);

/// Throws InputError for a space past the limits. `config_axes` gives each job's full axes.
void check_limits(const Plan& plan, const std::function<std::vector<Axis>(const Job&)>& config_axes);

}  // namespace teamtune
