#pragma once

#include <string>
#include <vector>

#include "journal/journal_writer.hpp"
#include "mpi/placement.hpp"
#include "run/plan/plan.hpp"
#include "run/worker/assignment.hpp"
#include "run/workloads/workers.hpp"

namespace teamtune {

/// Has workers search the plan in the assignment's folder, which is `stage`, and then has fresh ones time the finalists
/// again for as long as that is wanted. Throws as `run_workers` does.
void supervise_stage(const Plan& stage, Assignment assignment, const std::vector<std::string>& launcher,
                     const std::vector<int>& cpus, JournalWriter& journal);

/// On every rank: supervises this rank's share of the plan on its own CPUs. Returns the worst exit status.
int supervise_share(const Plan& plan, Assignment assignment, const Placement& placement);

/// Gives every rank the plan that `make` gives rank 0, or throws on all.
Plan plan_from_rank_0(const std::function<Plan()>& make);

/// Throws InputError unless the world has this many ranks. Zero accepts any.
void require_world(int ranks);

/// The body of a worker process. Returns an exit status.
int run_worker(const Assignment& assignment);

}  // namespace teamtune
