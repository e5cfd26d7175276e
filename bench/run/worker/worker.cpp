#include "run/worker/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/workload.hpp>

#include "launch/kind.hpp"
#include "mpi/world.hpp"
#include "platform/build_facts.hpp"
#include "platform/host.hpp"
#include "platform/process/launcher.hpp"
#include "platform/runtime.hpp"
#include "run/plan/catalog.hpp"
#include "run/worker/setup.hpp"
#include "run/worker/tasks.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/fault_note.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

std::vector<std::string> find_warnings(const Plan& plan, const Assignment& assignment, const Backend& device) {
  std::vector<std::string> warnings;
  const bool is_alone = assignment.stage == Stage::alone;
  const auto communicates = [](const Job& job) { return kind_of(job.workload->spec()).communicates(); };
  if (std::ranges::any_of(plan.jobs, communicates) && world().size() == 1)
    warnings.emplace_back("there is only one rank, so nothing travels");
  if (assignment.oversubscribed) warnings.emplace_back(crowded_ranks_warning);
  if (assignment.ranks_on_gpu > 1) {
    warnings.push_back(
        fmt::format("{} ranks share one GPU and slow each other down; have the launcher give each its own",
                    assignment.ranks_on_gpu));
  }
  const bool has_debug_kernels =
      !std::ranges::all_of(workloads(), [](const Workload& workload) { return workload.spec().optimized; });
  std::ranges::move(device_warnings(device, is_alone, has_debug_kernels), std::back_inserter(warnings));
  return warnings;
}

// This hardware, build and method. `placement` is null without MPI.
Machine describe_machine(const Plan& plan, const Assignment& assignment, const Placement* placement) {
  const Backend& device = backend();
  Settings facts = build_facts(device);
  facts.update(method_facts(plan.request, placement != nullptr));
  facts.set("mpi", mpi_library());
  if (placement != nullptr) {
    const char* buffers = detail::mpi_takes_device_memory() ? "direct" : "staged";
    facts.update({{"ranks", world().size()},
                  {"nodes", placement->nodes},
                  {"mpi_buffers", buffers},
                  {"binding", placement->oversubscribed ? "none" : "a CPU to each thread of each rank"},
                  {"oversubscribed", placement->oversubscribed ? "yes" : "no"}});
  }
  return {.id = digest(facts.key()), .facts = facts, .warnings = find_warnings(plan, assignment, device)};
}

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
