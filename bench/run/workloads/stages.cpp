#include "run/workloads/stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <teamtune/errors.hpp>
#include <unordered_set>

#include "journal/merge.hpp"
#include "measure/tuning.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/once_file.hpp"
#include "platform/process/process.hpp"
#include "platform/process/supervisor.hpp"
#include "platform/sharing.hpp"
#include "run/plan/plan_file.hpp"
#include "run/worker/assignment.hpp"
#include "run/worker/worker.hpp"
#include "run/workloads/conclusion.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Whatever the whole run already has on a share's problems is not measured again.
void seed_share(JournalWriter& share, const Plan& plan, const std::filesystem::path& whole_journal,
                const Device& device) {
  std::unordered_set<std::string> ours;
  for (const Task& task : plan.tasks()) ours.insert(task.id_on({}).key());
  const Journal whole = read_journal(whole_journal);
  merge_into(share, whole, [&](const ProblemId& id) {
    return device.matches(whole.machine(id.machine).facts) &&
           ours.contains(ProblemId{{}, id.workload, whole.find(id)->planned_id().problem}.key());
  });
}

std::size_t finalists_samples(const Journal& journal) {
  std::size_t samples = 0;
  for (const ProblemRecord& record : journal.problems()) {
    for (const Measurement& finalist : record.confirmation) samples += finalist.seconds.size();
  }
  return samples;
}

}  // namespace

void supervise_stage(const Plan& stage, Assignment assignment, const std::vector<std::string>& launcher,
                     const std::vector<int>& cpus, JournalWriter& journal) {
  const auto run = [&](const Pass& pass) {
    Stopwatch watch;
    const std::size_t samples_before = finalists_samples(journal.state());
    assignment.pass = pass;
    run_workers(stage.request, assignment, launcher, cpus, journal);
    // A command that found all done earns no time.
    return pass.number == 0 && finalists_samples(journal.state()) == samples_before ? 0 : watch.lap();
  };
  const auto is_wanted = [&](const Pass& pass) {
    // The plan as the workers have it, which differs when the launcher decided the size of the world.
    const Plan given = read_plan(assignment.folder);
    return std::ranges::any_of(planned_records(given, journal.state()), [&](const ProblemRecord* record) {
      return wants_another_process(*record, pass.has_time_to_spare);
    });
  };
  const double end = end_of_stage(stage, assignment);
  // The ranks of a spread stage start their own fresh workers.
  if (stage.request.wants_fresh_workers() && assignment.stage != Stage::spread) {
    run_passes({.is_limited = stage.request.budget_seconds > 0, .end = end, .run = run, .is_wanted = is_wanted});
  } else {
    run({.end = end});
  }
}

int supervise_share(const Plan& plan, Assignment assignment, const Placement& placement) {
  const std::filesystem::path whole_journal = journal_file(assignment.folder);
  const WorkersGpu gpu = gpu_for_workers(plan.request.kokkos_flags, placement);
  const Device device{.backend = {}, .cpu = cpu_model(), .gpu = gpu.model};
  // Each kind of device needs entries of its own, and so gets all of the problems.
  const Sharers alike = ranks_naming(gpu.model.empty() ? device.cpu : gpu.model, world());
  const Plan share = shard_of(plan, {.index = alike.place, .count = alike.count});
  assignment.folder = share_folder(assignment.folder, world().rank());
  assignment.stage = Stage::alone;
  assignment.is_share = true;
  assignment.ranks_on_gpu = ranks_on_gpu(gpu.id);
  assignment.oversubscribed = placement.oversubscribed;
  assignment.terminal = false;
  const double threads = std::min<double>(asked_threads().value_or(placement.cpus_per_rank), placement.cpus_per_rank);
  ::setenv("OMP_NUM_THREADS", Value(threads).text().c_str(), 1);
  if (!environment("KOKKOS_NUM_THREADS").empty()) ::setenv("KOKKOS_NUM_THREADS", Value(threads).text().c_str(), 1);

  int status = 0;
  catch_stop_signals();
  world().together([&] {
    OpenRun run(share.request, assignment.folder);
    seed_share(run.journal(), share, whole_journal, alike.count < world().size() ? device : Device());
    write_plan(assignment.folder, share);
    status = run.attempt([&] { supervise_stage(share, assignment, {}, placement.cpus, run.journal()); }, false);
  });
  die_on_stop_signals();
  return world().largest(status);
}

Plan plan_from_rank_0(const std::function<Plan()>& make) {
  std::string text;
  world().together([&] {
    if (world().rank() == 0) text = pack(make());
  });
  world().broadcast(text);
  return unpack_plan(text);
}

void require_world(int ranks) {
  if (ranks > 0 && ranks != world().size())
    throw InputError(fmt::format("{} ranks were asked for, but the launcher started {}", ranks, world().size()));
}

int run_worker(const Assignment& assignment) {
  die_with_parent();
  forbid_core_files();

  if (assignment.stage == Stage::alone) {
    inherit_once_file(assignment.once_file);
    measure_alone(read_plan(assignment.folder), assignment, stdout);
    append_to_marker(assignment.folder, {work_done});
    return 0;
  }

  const World& ranks = start_world(assignment.timeout_seconds);
  ranks.together([&] {
    if (ranks.rank() == 0) append_to_marker(assignment.folder, {world_started});
  });
  require_world(assignment.ranks);
  const Plan plan = plan_from_rank_0([&] {
    Plan given = read_plan(assignment.folder);
    if (assignment.stage == Stage::together && given.request.launcher_decides()) {
      given = plan_for_world(given.request, ranks.size());
      write_plan(assignment.folder, given);
    }
    return given;
  });
  const Placement placement = place_ranks();
  if (assignment.stage == Stage::together) {
    measure_together(plan, assignment, placement, stdout);
  } else if (const int status = supervise_share(plan, assignment, placement); status != 0) {
    return status;
  }
  if (ranks.rank() == 0) append_to_marker(assignment.folder, {work_done});
  return 0;
}

}  // namespace teamtune
