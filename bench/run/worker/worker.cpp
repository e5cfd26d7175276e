#include "run/worker/worker.hpp"

#include <algorithm>

#include "launch/kind.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/launcher.hpp"
#include "platform/runtime.hpp"
#include "run/plan/catalog.hpp"
#include "run/worker/machine.hpp"
#include "run/worker/setup.hpp"
#include "run/worker/tasks.hpp"
#include "runtime/measure/fault_note.hpp"

namespace teamtune {
namespace {

// What the user asks for, but never more than the rank has CPUs. Without it an exchange gets one thread, and a kernel
// all. That is decided for the whole program, so that any of its workloads can share a folder.
int threads_per_rank(const Placement& placement) {
  const bool has_kernels = std::ranges::any_of(workloads(), [](const Workload& workload) {
    return workload.spec().family == Family::mpi && !kind_of(workload.spec()).communicates();
  });
  const double threads = asked_threads().value_or(has_kernels ? placement.cpus_per_rank : 1);
  return static_cast<int>(std::clamp<double>(threads, 1, placement.cpus_per_rank));
}

}  // namespace

void measure_alone(const Plan& plan, const Assignment& assignment, std::FILE* progress) {
  const Runtime runtime(plan.request.kokkos_flags);
  // Kokkos has picked this rank's device. A workload that starts MPI itself must not join ranks with other problems.
  if (assignment.is_share) forget_launcher();
  check_plan(plan, 1);
  before_mpi_abort(FaultNote::note_mpi_abort);
  Watchdog watchdog(assignment.folder, plan.request.timeout_seconds);
  lead_tasks(plan, assignment, describe_machine(plan, assignment, nullptr), watchdog, progress);
}

void measure_together(const Plan& plan, Assignment assignment, const Placement& placement, std::FILE* progress) {
  const Request& request = plan.request;
  assignment.stage = Stage::together;
  assignment.oversubscribed = placement.oversubscribed;
  const int threads = threads_per_rank(placement);
  const Runtime runtime(request.kokkos_flags, threads);
  on_each_host_thread([&](int thread) {
    run_on(placement.oversubscribed
               ? placement.cpus
               : std::vector{placement.cpus[thread * placement.cpus.size() / threads % placement.cpus.size()]});
  });
  assignment.ranks_on_gpu = ranks_on_gpu(backend().gpu_id);
  world().together([&] { check_plan(plan, backend().is_host() ? placement.ranks_on_node : assignment.ranks_on_gpu); });
  before_mpi_abort(FaultNote::note_mpi_abort);
  Watchdog watchdog(assignment.folder, request.timeout_seconds, assignment.is_supervised);
  world().together([&] {
    if (world().rank() != 0) return follow_tasks(plan, watchdog);
    try {
      lead_tasks(plan, assignment, describe_machine(plan, assignment, &placement), watchdog, progress);
    } catch (...) {
      dismiss_followers();
      throw;
    }
    dismiss_followers();
  });
}

}  // namespace teamtune
