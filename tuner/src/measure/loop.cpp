#include "measure/loop.hpp"

#include <algorithm>
#include <limits>
#include <teamtune/confirmation.hpp>

#include "journal/roles.hpp"

namespace teamtune {
namespace {

bool explore(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger) {
  const ProblemRecord& record = ledger.record();
  const auto search = plan.make_search(space);
  // Of the time that is left, the search gets two thirds and the confirmation the rest.
  const double reserve = std::clamp(plan.seconds_left() / 3, 0.0, 2 * plan.effort.confirmation_seconds);
  bool has_answer = false;
  const auto evaluate = [&](std::size_t index, double best) {
    const Candidate& candidate = space[index];
    if (record.find(candidate.config) == nullptr) {
      if (candidate.skip_reason.empty()) ledger.begin(candidate.config);
      const Measurement measurement = measure(experiment, candidate, plan.effort, best);
      ledger.add(measurement);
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
  drive(*search, evaluate, [&] { return ledger.has_room() && (!has_answer || plan.seconds_left() > reserve); });
  return !search->next();
}

// Each finalist that fails now is recorded as failed, and the rest start over without it.
void settle(Experiment& experiment, const TuningPlan& plan, Ledger& ledger) {
  const ProblemRecord& record = ledger.record();
  while (!record.confirmation_is_current) {
    auto finalists = choose_finalists(record, plan.effort.finalists);
    const Measurement* incumbent = plan.incumbent ? record.find(*plan.incumbent) : nullptr;
    if (incumbent != nullptr && incumbent->status == Status::ok &&
        std::ranges::count(finalists, incumbent->config, &Measurement::config) == 0) {
      finalists.push_back(*incumbent);
    }
    if (finalists.empty()) return;
    Confirmation result =
        confirm(experiment, finalists, plan.effort, plan.seed,
                {.on_turn = [&](const Settings& config) { ledger.begin(config); }, .seconds_left = plan.seconds_left});
    if (result.front().status == Status::ok) {
      for (Measurement& finalist : result) {
        if (plan.cpp) finalist.facts.set(cpp_fact, plan.cpp(finalist));
      }
      ledger.confirm(result);
    } else {
      ledger.add(result.front());
      plan.on_measured(result.front(), 1);
    }
  }
}

}  // namespace

bool search_then_confirm(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger) {
  const bool is_complete = explore(experiment, space, plan, ledger);
  settle(experiment, plan, ledger);
  return is_complete;
}

}  // namespace teamtune
