#include <algorithm>
#include <limits>
#include <teamtune/confirmation.hpp>
#include <teamtune/statistics.hpp>
#include <teamtune/tuning.hpp>

namespace teamtune {
namespace {

void explore(Experiment& experiment, const Space& space, const ProblemRecord& record, const TuningPlan& plan,
             JournalWriter& journal) {
  const auto search = plan.make_search(space);
  double best = std::numeric_limits<double>::infinity();
  double visited = 0;
  while (const auto index = search->next()) {
    const Candidate& candidate = space[*index];
    ++visited;
    if (record.find(candidate.config) == nullptr) {
      if (candidate.skip_reason.empty()) journal.begin(candidate.config);
      const Measurement measurement = measure(experiment, candidate, plan.effort, best);
      journal.measurement(record.id, measurement);
      plan.on_measured(measurement, visited / static_cast<double>(space.size()));
    }
    const Measurement& known = *record.find(candidate.config);
    if (known.status == Status::ok) {
      const double seconds = typical(known.seconds);
      best = std::min(best, seconds);
      search->tell(*index, seconds);
    } else {
      search->tell(*index, std::nullopt);
    }
  }
}

// Each finalist that fails now is recorded as failed, and the rest start over without it.
void settle(Experiment& experiment, const ProblemRecord& record, const TuningPlan& plan, JournalWriter& journal) {
  while (!record.confirmation_is_current) {
    const auto finalists = choose_finalists(record, plan.effort.finalists);
    if (finalists.empty()) return;
    const Confirmation result =
        confirm(experiment, finalists, plan.effort, plan.seed, [&](const Settings& config) { journal.begin(config); });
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
  journal.problem(id, space.front().config, experiment.work());
  const ProblemRecord& record = *journal.state().find(id);
  explore(experiment, space, record, plan, journal);
  settle(experiment, record, plan, journal);
  journal.finished(id, plan.request);
}

}  // namespace teamtune
