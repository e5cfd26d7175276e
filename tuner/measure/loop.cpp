#include "measure/loop.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "journal/failures.hpp"
#include "journal/roles.hpp"
#include "measure/confirmation.hpp"
#include "measure/finalist_times.hpp"
#include "measure/interference.hpp"
#include "measure/probes.hpp"
#include "measure/second_look.hpp"

namespace teamtune {
namespace {

bool is_to_retry(const ProblemRecord& record, const Settings& config) {
  return !record.to_retry.empty() && record.to_retry.contains(config.key());
}

Space without_withheld(Space space) {
  for (Candidate& candidate : space) {
    if (is_withheld(candidate.facts)) candidate.skip_reason = "it is withheld";
  }
  return space;
}

bool explore(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger) {
  const ProblemRecord& record = ledger.record();
  const Space allowed = without_withheld(space);
  auto search = plan.make_search(allowed);
  // Of the time that is left, the search gets two thirds and the confirmation the rest.
  const double reserve = std::clamp(plan.seconds_left() / 3, 0.0, 2 * plan.effort.confirmation_seconds);
  bool has_answer = false;
  // However small the budget, a command that is repeated must get further.
  bool has_news = false;
  Probes probes(plan.effort.may_probe);
  const auto evaluate = [&](std::size_t index, double best) {
    const Candidate& candidate = space[index];
    if (record.find(candidate.config) == nullptr || is_to_retry(record, candidate.config)) {
      if (candidate.skip_reason.empty()) ledger.begin(candidate.config);
      const Measurement measurement = measure(experiment, candidate, plan.effort, best, probes);
      ledger.add(measurement);
      has_news = has_news || measurement.status != Status::skipped;
      plan.on_measured(measurement, search->share_done());
    }
    const Measurement& known = *record.find(candidate.config);
    has_answer = has_answer || known.status == Status::ok;
    return known;
  };
  const auto evaluate_in_full = [&](const Settings& config) {
    const auto found = std::ranges::find(space, config, &Candidate::config);
    if (found != space.end()) evaluate(found - space.begin(), std::numeric_limits<double>::infinity());
  };
  evaluate_in_full(record.default_config);
  if (plan.incumbent) evaluate_in_full(*plan.incumbent);
  for (const Candidate& candidate : space) {
    if (is_to_retry(record, candidate.config)) evaluate_in_full(candidate.config);
  }
  const auto go_on = [&] { return ledger.has_room() && (!has_answer || !has_news || plan.seconds_left() > reserve); };
  // Those that can win come first, so that faster ones that cannot neither draw the search away nor cut them short.
  const auto evaluate_allowed = [&](std::size_t index, double best) {
    return is_withheld(space[index].facts) ? Measurement{.config = {}, .status = Status::skipped}
                                           : evaluate(index, best);
  };
  drive(*search, evaluate_allowed, go_on);
  if (!search->next() && std::ranges::any_of(space, is_withheld, &Candidate::facts)) {
    search = plan.make_search(space);
    drive(*search, evaluate, go_on);
  }
  // A search passes over configs that cannot run. If that leaves no choice, the user needs one of the reasons.
  const auto is_skipped = [](const Candidate& candidate) { return !candidate.skip_reason.empty(); };
  if (space.size() > 1 && std::ranges::count_if(space, std::not_fn(is_skipped)) == 1 && ledger.has_room())
    evaluate_in_full(std::ranges::find_if(space, is_skipped)->config);
  measure_doubtful(probes, experiment, space, plan, ledger, reserve);
  return !search->next();
}

// Records a confirmation, or the finalist that failed in it.
void keep(Confirmation result, const TuningPlan& plan, Ledger& ledger) {
  if (result.front().status != Status::ok) {
    ledger.add(result.front());
    plan.on_measured(result.front(), 1);
    return;
  }
  for (Measurement& finalist : result) {
    if (plan.cpp) finalist.facts.set(cpp_fact, plan.cpp(finalist));
    if (const auto crashes = std::ranges::count(deaths_on(ledger.record(), finalist.config), Death(Status::crashed));
        crashes > 0)
      finalist.facts.set(crashes_fact, crashes);
  }
  ledger.confirm(result);
}

// After a finalist has failed, the rest start over without it.
void settle(Experiment& experiment, const TuningPlan& plan, Ledger& ledger) {
  const ProblemRecord& record = ledger.record();
  while (!record.confirmation_is_current) {
    const auto finalists = choose_finalists(record, plan.effort.finalists);
    if (finalists.empty()) return;
    keep(confirm(experiment, finalists, plan, std::bind_front(&Ledger::begin, &ledger)), plan, ledger);
  }
}

}  // namespace

bool search_then_confirm(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger) {
  const ProblemRecord& record = ledger.record();
  const double delayed_before = plan.delay();
  const bool is_complete = explore(experiment, space, plan, ledger);
  if (record.confirmation_is_current) return is_complete;
  settle(experiment, plan, ledger);
  if (!plan.seconds_delayed || record.confirmation.empty()) return is_complete;

  take_second_look(experiment, space, plan, ledger, plan.delay() - delayed_before);
  settle(experiment, plan, ledger);
  return is_complete;
}

void confirm_in_this_process(Experiment& experiment, const TuningPlan& plan, Ledger& ledger) {
  const ProblemRecord& record = ledger.record();
  // Each rival costs time, and widens every interval. So once one process has ranked them, only the leaders go on.
  const Confirmation finalists = rounds_by_process(record.confirmation.front()).size() == 1
                                     ? narrow_finalists(record, std::max<std::size_t>(3, plan.effort.finalists / 2))
                                     : record.confirmation;
  keep(confirm_again(experiment, finalists, plan, std::bind_front(&Ledger::begin, &ledger)), plan, ledger);
}

}  // namespace teamtune
