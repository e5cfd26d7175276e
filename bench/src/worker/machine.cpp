#include "worker/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>
#include <teamtune/workload.hpp>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "plan/catalog.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "platform/world.hpp"

namespace teamtune {
namespace {

Settings with_method(Settings facts, const Request& request, bool has_world) {
  facts.update(environment_facts(has_world));
  facts.update({{"mpi", mpi_library()},
                {"cache", request.cold_cache ? "cold" : "warm"},
                {"sampling", request.quick ? "quick" : "full"}});
  return facts;
}

std::vector<std::string> find_warnings(const Plan& plan, const Assignment& assignment, const Backend& device) {
  std::vector<std::string> warnings;
  const bool is_alone = assignment.stage == Stage::alone;
  const auto communicates = [](const Job& job) { return kind_of(job.workload->spec()).communicates(); };
  if (std::ranges::any_of(plan.jobs, communicates) && world().size() == 1)
    warnings.emplace_back("there is only one rank, so nothing travels");
  if (assignment.oversubscribed) {
    warnings.emplace_back(
        "oversubscribed: there are more ranks than CPUs, so these times show only that the results are right");
  }
  if (!device.is_host() && assignment.ranks_on_node > device.gpus) {
    warnings.push_back(fmt::format(
        "{} ranks on a node see {} GPU(s); unless the launcher gave each its own, they slow each other down",
        assignment.ranks_on_node, device.gpus));
  }
  if (is_alone && device.is_host() && device.concurrency > 1 && openmp_cpus().empty()) {
    warnings.emplace_back(
        "threads are not bound to cores, so times will wander; set OMP_PROC_BIND=spread OMP_PLACES=threads");
  }
  if (const std::size_t cpus = usable_cpus().size();
      is_alone && device.is_host() && std::cmp_greater(device.concurrency, cpus)) {
    warnings.push_back(fmt::format("oversubscribed: {} threads share {} CPUs, so times say little about a real run",
                                   device.concurrency, cpus));
  }
  if (device.debug ||
      !std::ranges::all_of(workloads(), [](const Workload& workload) { return workload.spec().optimized; })) {
    warnings.emplace_back("this is a debug build, whose winners need not be those of a release build");
  }
  return warnings;
}

}  // namespace

Machine describe_machine(const Plan& plan, const Assignment& assignment, const Placement* placement) {
  const Backend& device = backend();
  Settings facts = with_method(build_facts(device), plan.request, placement != nullptr);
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

void require_same_machine(const Journal& journal, const Machine& machine, const std::filesystem::path& folder) {
  if (std::ranges::count(journal.machines(), machine.id, &Machine::id) > 0) return;
  for (const ProblemRecord& record : journal.problems()) {
    if (record.measurements().empty()) continue;
    const Settings& earlier = journal.machine(record.id.machine).facts;
    // Worlds of different sizes, and lone processes beside them, are laid out differently on one machine.
    static constexpr std::array<std::string_view, 6> layout{"ranks",   "nodes",          "threads",
                                                            "binding", "oversubscribed", "mpi_buffers"};
    const bool same_world = earlier.text_or("ranks", "") == machine.facts.text_or("ranks", "");
    Settings facts = machine.facts;
    for (const char* name : {environment_fact, mpi_environment_fact}) facts.set(name, facts.text_or(name, "none"));
    if (!has_world(earlier) || !has_world(facts)) facts.erase(mpi_environment_fact);
    for (const auto& [name, value] : facts) {
      if (!same_world && std::ranges::count(layout, name) > 0) continue;
      if (earlier.text_or(name, "none") == value.text()) continue;
      throw InputError(printable(fmt::format(
          "{} holds measurements whose {} is '{}', not '{}'; choose another --out, and join the two with merge",
          folder.string(), name, earlier.text_or(name, "none"), value.text())));
    }
  }
}

std::filesystem::path default_folder(const Request& request) {
  // A check is about now, and must not resume an earlier one.
  if (request.command == "check") return fmt::format("teamtune-results/check-{:.0f}", 1000 * seconds_now());
  const std::string threads =
      fmt::format("{} {} {} {} {} {}", request.shard.index, request.shard.count, request.ranks, usable_cpus().size(),
                  environment("OMP_NUM_THREADS"), fmt::join(request.kokkos_flags, " "));
  return std::filesystem::path("teamtune-results") / digest(with_method(build_facts(), request, true).key() + threads);
}

}  // namespace teamtune
