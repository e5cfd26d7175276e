#include "run/worker/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/workload.hpp>

#include "mpi/world.hpp"
#include "platform/build_facts.hpp"
#include "platform/runtime.hpp"
#include "run/plan/catalog.hpp"
#include "runtime/measure/conditions.hpp"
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

}  // namespace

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

}  // namespace teamtune
