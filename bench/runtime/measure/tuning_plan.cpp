#include "runtime/measure/tuning_plan.hpp"

#include "search/guided_search.hpp"
#include "search/neighbours.hpp"

namespace teamtune {

std::function<std::unique_ptr<Search>(const Space&)> search_for(const Request& request, const ProblemId& id,
                                                                const Journal& journal,
                                                                const std::function<Roles(const Space&)>& roles) {
  return [&request, &journal, id, roles](const Space& space) {
    // No model predicts one algorithm from another, so a small space of them is measured whole.
    constexpr std::size_t small_space = 64;
    const bool has_few_algorithms = !roles(space).subgroup_axis.empty() && space.size() <= small_space;
    if (request.command == "sweep" || has_few_algorithms)
      return random_search(space, {space.front().config}, request.seed);
    std::vector<Settings> starts = neighbours_winners(journal, id);
    starts.insert(starts.begin(), space.front().config);
    auto search = request.random_search ? random_search(space, {starts.front()}, request.seed)
                                        : guided_search(space, starts, request.seed, roles(space));
    return until_stalled(std::move(search), space);
  };
}

double settle_seconds(const Request& request, const Kind& kind) {
  // A CPU's kernel can run a third slower for nearly this long after another kernel. On GPUs that has not been seen.
  return request.quick || kind.communicates() || !backend().gpu.empty() ? 0 : 2e-3;
}

TuningPlan tuning_plan(const Request& request, const Job& job, const Kind& kind, const ProblemId& id,
                       const TableRow* entry, const Journal& journal, bool is_one_of_several) {
  TuningPlan plan{.effort = request.quick ? Effort::quick() : Effort(),
                  .seed = request.seed,
                  .request = job.request,
                  .make_search = {}};
  const WorkloadSpec& spec = job.workload->spec();
  plan.roles = [&spec, &kind](const Space& space) {
    Roles roles = kind.roles(spec, space, backend());
    roles.is_ceiling = spec.is_ceiling;
    return roles;
  };
  plan.cpp = [&spec, &kind, id](const Measurement& finalist) { return kind.cpp(spec, id.problem, finalist); };
  // The lone launches of a first pass say little about an exchange, so nearly all are compared in turns.
  if (kind.communicates() && !request.quick) plan.effort.finalists = 16;
  if (request.command != "sweep") plan.effort = plan.effort.for_search();
  if (kind.communicates()) plan.effort.may_probe = false;
  plan.effort.settle_seconds = settle_seconds(request, kind);
  if (is_one_of_several) plan.effort = plan.effort.for_one_of_several();
  if (entry != nullptr) {
    plan.incumbent = entry->best;
    plan.make_search = [&request, entry, roles = plan.roles](const Space& space) {
      return challenge(space, *entry, request.challengers, request.seed, roles(space));
    };
  } else {
    plan.make_search = search_for(request, id, journal, plan.roles);
  }
  return plan;
}

}  // namespace teamtune
