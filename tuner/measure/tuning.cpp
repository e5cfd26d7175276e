#include "measure/tuning.hpp"

#include "measure/loop.hpp"
#include "measure/processes.hpp"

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

}  // namespace teamtune
