#include <algorithm>
#include <limits>
#include <teamtune/confirmation.hpp>
#include <teamtune/tuning.hpp>

namespace teamtune {
namespace {

// False when the budget cut the search short.
bool explore(Experiment& experiment, const Space& space, const ProblemRecord& record, const TuningPlan& plan,
             JournalWriter& journal) {
  const auto search = plan.make_search(space);
  // Of the time that is left, the search gets two thirds and the confirmation the rest.
  const double reserve = std::min(plan.seconds_left() / 3, 2 * plan.effort.confirmation_seconds);
  bool has_answer = false;
  const auto evaluate = [&](std::size_t index, double best) {
    const Candidate& candidate = space[index];
    if (record.find(candidate.config) == nullptr) {
      if (candidate.skip_reason.empty()) journal.begin(candidate.config);
      const Measurement measurement = measure(experiment, candidate, plan.effort, best);
      journal.measurement(record.id, measurement);
      plan.on_measured(measurement, search->share_done());
    }
    const Measurement& known = *record.find(candidate.config);
    has_answer = has_answer || known.status == Status::ok;
    return known;
  };
  constexpr double no_best = std::numeric_limits<double>::infinity();
  evaluate(0, no_best);
  for (std::size_t i = 0; plan.incumbent && i < space.size(); ++i) {
    if (space[i].config == *plan.incumbent) evaluate(i, no_best);
  }
  drive(*search, evaluate, [&] { return !has_answer || plan.seconds_left() > std::max(0.0, reserve); });
  return !search->next();
}

// Each finalist that fails now is recorded as failed, and the rest start over without it.
void settle(Experiment& experiment, const ProblemRecord& record, const TuningPlan& plan, JournalWriter& journal) {
  while (!record.confirmation_is_current) {
    auto finalists = choose_finalists(record, plan.effort.finalists);
    const Measurement* incumbent = plan.incumbent ? record.find(*plan.incumbent) : nullptr;
    if (incumbent != nullptr && incumbent->status == Status::ok &&
        std::ranges::count(finalists, incumbent->config, &Measurement::config) == 0) {
      finalists.push_back(*incumbent);
    }
    if (finalists.empty()) return;
    const Confirmation result =
        confirm(experiment, finalists, plan.effort, plan.seed,
                {.on_turn = [&](const Settings& config) { journal.begin(config); }, .seconds_left = plan.seconds_left});
    if (result.front().status == Status::ok) {
      journal.confirmation(record.id, result);
    } else {
      journal.measurement(record.id, result.front());
      plan.on_measured(result.front(), 1);
    }
  }
}

}  // namespace

void tune_problem(Experiment& experiment, const ProblemId& id, const TuningPlan& plan, JournalWriter& journal) {
  const Space space = experiment.space();
  journal.problem(id, space.front().config, experiment.work(), plan.incumbent);
  const ProblemRecord& record = *journal.state().find(id);
  const bool is_complete = explore(experiment, space, record, plan, journal);
  settle(experiment, record, plan, journal);
  is_complete ? journal.finished(id, plan.request) : journal.interrupted();
  journal.sync();
}

}  // namespace teamtune
