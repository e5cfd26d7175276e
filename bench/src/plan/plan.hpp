#pragma once

#include <string>
#include <teamtune/lookup.hpp>
#include <teamtune/workload.hpp>
#include <unordered_map>
#include <vector>

#include "kinds/kind.hpp"
#include "kinds/space.hpp"
#include "plan/options.hpp"

namespace teamtune {

inline constexpr int max_ranks = 10'000'000;
inline constexpr double max_problems = 100'000;

inline constexpr double max_measurements = 10'000'000;

/// One workload's part of a run.
struct Job {
  const Workload* workload;
  std::vector<Settings> problems;
  /// The config axes that the user replaced.
  std::vector<Axis> replaced;
  /// A digest of what is asked of each problem.
  std::string request;
  /// For `check`: the table's entries, by their problem's key.
  std::unordered_map<std::string, std::vector<TableRow>> entries{};
};

using Plan = std::vector<Job>;

const Kind& kind_of(const WorkloadSpec& spec);

/// Every workload in name order. Throws InputError for one that is declared badly.
std::vector<const Workload*> sorted_workloads();

/// Throws InputError for an MPI problem whose world is too small or too large.
void require_ranks(const WorkloadSpec& spec, const Settings& problem);

/// Expands the options into problems, needing neither Kokkos nor MPI. Throws InputError.
Plan make_plan(const RunOptions& options);

/// Throws InputError for a space past the limits above. `config_axes` gives each job's full axes.
void check_limits(const Plan& plan, const std::function<std::vector<Axis>(const Job&)>& config_axes);

}  // namespace teamtune
