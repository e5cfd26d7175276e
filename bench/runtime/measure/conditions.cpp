#include "runtime/measure/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <teamtune/errors.hpp>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "platform/cgroup.hpp"
#include "platform/host.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/escape.hpp"

namespace teamtune {

Settings method_facts(const Request& request, bool has_world) {
  Settings facts = environment_facts(has_world);
  facts.update({{"cache", request.cold_cache ? "cold" : "warm"}, {"sampling", request.quick ? "quick" : "full"}});
  // A config that is wrong, or fastest, under one of these need not be under another.
  if (!request.tolerance.empty())
    facts.set("tolerance", fmt::format("{},{}", request.tolerance.front(), request.tolerance.back()));
  if (request.skipped_launches > 0) facts.set("skip", request.skipped_launches);
  if (request.any_team_shape) facts.set("team_shapes", "any");
  if (request.simd_safe) facts.set("simd", "safe");
  if (request.bitwise) facts.set("bitwise", "yes");
  return facts;
}

std::vector<std::string> device_warnings(const Backend& device, bool places_threads, bool has_debug_kernels) {
  std::vector<std::string> warnings;
  if (places_threads && device.name == "OpenMP" && device.concurrency > 1 && openmp_cpus().empty()) {
    warnings.emplace_back(
        "threads are not bound to cores, so times will wander; set OMP_PROC_BIND=spread OMP_PLACES=threads");
  }
  if (const std::size_t cpus = usable_cpus().size();
      places_threads && device.is_host() && std::cmp_greater(device.concurrency, cpus)) {
    warnings.push_back(fmt::format("oversubscribed: {} threads share {} CPUs, so times say little about a real run",
                                   device.concurrency, cpus));
  }
  if (const double quota = cpu_quota().cpus; places_threads && quota < (device.is_host() ? device.concurrency : 1)) {
    warnings.push_back(
        fmt::format("oversubscribed: the CPU quota is {:.3g}, for {} thread(s), so they are stopped at intervals; use "
                    "fewer, or raise it",
                    quota, device.is_host() ? device.concurrency : 1));
  }
  if (device.debug || has_debug_kernels)
    warnings.emplace_back("this is a debug build, whose winners need not be those of a release build");
  return warnings;
}

void require_same_machine(const Journal& journal, const Machine& machine, const std::filesystem::path& folder) {
  if (std::ranges::count(journal.machines(), machine.id, &Machine::id) > 0) return;
  const auto has_our_device = [&](const Machine& other) {
    return std::ranges::all_of(std::array{"cpu", "gpu"}, [&](const char* fact) {
      return other.facts.text_or(fact, "") == machine.facts.text_or(fact, "");
    });
  };
  // The nodes of one job may differ.
  const bool is_device_known = std::ranges::any_of(journal.machines(), has_our_device);
  for (const ProblemRecord& record : journal.problems()) {
    if (record.measurements().empty() || (is_device_known && !has_our_device(journal.machine(record.id.machine))))
      continue;
    const Settings& earlier = journal.machine(record.id.machine).facts;
    // One command tunes an application's kernels and its exchanges.
    if (is_for_sites(earlier) && is_for_sites(machine.facts) && has_world(earlier) != has_world(machine.facts))
      continue;
    // Worlds of different sizes, and lone processes beside them, are laid out differently on one machine.
    static constexpr std::array<std::string_view, 6> layout{"ranks",   "nodes",          "threads",
                                                            "binding", "oversubscribed", "mpi_buffers"};
    const bool same_world = earlier.text_or("ranks", "") == machine.facts.text_or("ranks", "");
    Settings facts = machine.facts;
    for (const char* name : {environment_fact, mpi_environment_fact, "tolerance", "skip", "time_from", "rate_from",
                             "time_unit", "result_from", "team_shapes", "simd", "bitwise", "results"})
      facts.set(name, facts.text_or(name, "none"));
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

}  // namespace teamtune
