#include "measure/loop.hpp"

#include <algorithm>
#include <functional>

#include "journal/failures.hpp"
#include "journal/roles.hpp"
#include "measure/confirmation.hpp"
#include "measure/finalist_times.hpp"
#include "measure/first_pass.hpp"
#include "measure/second_look.hpp"

namespace teamtune {
namespace {

// Records a confirmation, or the finalist that failed in it.
void keep(Confirmation result, const TuningPlan& plan, Ledger& ledger) {
  if (result.front().status != Status::ok) {
    ledger.add(result.front());
    plan.on_measured(result.front(), 1);
    return;
  }
  for (Measurement& finalist : result) {
    for (const char* fact : {outlook_fact, host_code_fact, cold_fact}) finalist.facts.erase(fact);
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
  const bool is_complete = take_first_pass(experiment, space, plan, ledger);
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
