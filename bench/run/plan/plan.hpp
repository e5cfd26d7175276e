#pragma once

#include <functional>
#include <string>
#include <teamtune/lookup.hpp>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>
#include <unordered_map>
#include <vector>

#include "runtime/measure/job.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

inline constexpr double max_measurements = 10'000'000;

/// One problem of a plan.
struct Task {
  const Job* job;
  const Settings* problem;

  ProblemId id_on(const std::string& machine) const {
    return {.machine = machine, .workload = job->workload->name(), .problem = *problem};
  }
};

/// A request, expanded into problems. It is made once, and handed to the workers.
struct Plan {
  Request request;
  std::vector<Job> jobs;

  std::vector<Task> tasks() const;
  std::size_t problems() const;
};

/// Needs neither Kokkos nor MPI. Throws InputError.
Plan make_plan(const Request& request);

/// The jobs that need a world, for one whose size a launcher has now decided.
Plan plan_for_world(Request request, int ranks);

/// Only the problems that `wanted` accepts.
Plan part_of(const Plan& plan, const std::function<bool(const Job&, const Settings&)>& wanted);
Plan shard_of(Plan plan, Shard shard);

/// Throws InputError for a space past the limits. `count_configs` gives those of one of a job's problems.
void check_limits(const Plan& plan, const std::function<double(const Job&)>& count_configs);

}  // namespace teamtune
