#include "measure/tuning.hpp"

#include <algorithm>

#include "measure/loop.hpp"
#include "measure/verdict.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

class JournalLedger final : public Ledger {
 public:
  JournalLedger(JournalWriter& journal, const ProblemId& id) : journal_(journal), record_(*journal.state().find(id)) {}

  const ProblemRecord& record() const override { return record_; }
  void begin(const Settings& config) override { journal_.begin(config); }
  void add(const Measurement& measurement) override { journal_.measurement(record_.id, measurement); }
  void correct(const Measurement& measurement) override { journal_.second_look(record_.id, measurement); }
  void confirm(const Confirmation& confirmation) override { journal_.confirmation(record_.id, confirmation); }

 private:
  JournalWriter& journal_;
  const ProblemRecord& record_;
};

constexpr std::size_t most_processes = 8;
// For a problem that was left undecided once.
constexpr std::size_t most_processes_again = 16;
// The ratio of an interval's ends: narrow enough to stop at, and too wide to stop at.
constexpr double narrow_interval = 1.1;
constexpr double useless_interval = 2;

}  // namespace

void tune_problem(Experiment& experiment, const ProblemId& id, const TuningPlan& plan, JournalWriter& journal) {
  const Space space = experiment.space();
  journal.problem(id, space.front().config, experiment.work(), plan.incumbent,
                  plan.roles ? std::optional(plan.roles(space)) : std::nullopt);
  JournalLedger ledger(journal, id);
  if (search_then_confirm(experiment, space, plan, ledger)) {
    journal.finished(id, plan.request);
  } else {
    journal.interrupted();
  }
  journal.sync();
}

bool add_this_process(Experiment& experiment, const ProblemId& id, const TuningPlan& plan, JournalWriter& journal) {
  JournalLedger ledger(journal, id);
  confirm_in_this_process(experiment, plan, ledger);
  journal.sync();
  return ledger.record().confirmation_is_current;
}

bool wants_another_process(const ProblemRecord& record, bool has_time_to_spare) {
  if (!record.abandoned.empty()) return false;
  if (!record.confirmation_is_current)
    return std::ranges::count(record.measurements(), Status::ok, &Measurement::status) > 0;
  const auto entry = make_entry(Machine(), record);
  const auto default_index = finalist_index(record.confirmation, record.incumbent.value_or(record.default_config));
  if (!entry || record.confirmation.size() < 2 || (record.incumbent && !default_index)) return false;
  const FinalistTimes times(record.confirmation);
  if (times.attempts() >= (record.is_reopened ? most_processes_again : most_processes)) return false;

  // To keep what the user has claims nothing, so it takes less evidence. Every variant's time is a claim.
  const auto [finding, rival] = default_index ? challenge_to(*default_index, times) : Challenge();
  if (!rival && record.incumbent) return false;
  if (times.calm_processes() < (rival || !entry->variants.empty() ? processes_for_interval : 2)) return true;

  const bool is_patient = has_time_to_spare || record.is_reopened;
  if (is_patient && entry->break_even_is_undecided()) return true;
  if (!rival || !default_index) return false;
  const Ratio gain = times.gain(*rival, *default_index);
  if (finding == Finding::undecided) return is_patient || gain.value > 1 + notable_gain;
  return gain.high > gain.low * (has_time_to_spare ? narrow_interval : useless_interval);
}

}  // namespace teamtune
