#include "measure/borrowing.hpp"

#include <algorithm>
#include <map>

#include "measure/confirmation.hpp"
#include "measure/interference.hpp"
#include "measure/verdict.hpp"

namespace teamtune {
namespace {

// For a winner that is wrong or crashes here. It is enough to put a size between the two problems.
constexpr double failed_slowdown = 2;

class Borrower {
 public:
  Borrower(Experiment& experiment, const ProblemRecord& record, std::uint64_t seed, double settle_seconds,
           JournalWriter& journal)
      : experiment_(experiment), record_(record), own_(winner_of(record)), journal_(journal) {
    plan_.seed = seed;
    plan_.effort.settle_seconds = settle_seconds;
  }

  double slowdown(const Settings& config) {
    if (config == own_.config) return 1;
    const Measurement rival = first_look(config);
    if (rival.status == Status::skipped && config != record_.default_config) return slowdown(record_.default_config);
    if (rival.status != Status::ok) return failed_slowdown;
    if (const double ratio = quiet_time(rival.seconds) / quiet_time(own_.seconds); ratio > 4) return ratio;

    const Confirmation pair =
        confirm(experiment_, {own_, rival}, plan_, [&](const Settings& next) { journal_.begin(next); });
    if (pair.front().status == Status::ok) return FinalistTimes(pair).gain(0, 1).value;
    journal_.measurement(record_.id, pair.front());
    return failed_slowdown;
  }

 private:
  // Only a failure goes into the journal: a new time would have the problem confirmed all over again.
  Measurement first_look(const Settings& config) {
    if (const Measurement* known = record_.find(config); known != nullptr && known->status != Status::skipped)
      return *known;
    const auto candidate = std::ranges::find(space_, config, &Candidate::config);
    if (candidate == space_.end()) return {.config = config, .status = Status::skipped};
    journal_.begin(config);
    Measurement rival = measure(experiment_, *candidate, plan_.effort.for_search(), quiet_time(own_.seconds));
    if (rival.status != Status::ok && rival.status != Status::skipped) journal_.measurement(record_.id, rival);
    return rival;
  }

  Experiment& experiment_;
  const ProblemRecord& record_;
  Measurement own_;
  JournalWriter& journal_;
  Space space_ = experiment_.space();
  TuningPlan plan_{.effort = Effort().for_search().for_one_of_several()};
};

}  // namespace

const Measurement& winner_of(const ProblemRecord& record) { return record.confirmation[decide(record).best]; }

bool borrow_winners(Experiment& experiment, const ProblemRecord& record,
                    const std::vector<const ProblemRecord*>& lenders, std::uint64_t seed, double settle_seconds,
                    JournalWriter& journal) {
  Borrower borrower(experiment, record, seed, settle_seconds, journal);
  std::map<std::string, double> slowdowns;
  for (const ProblemRecord* lender : lenders) {
    const Settings& config = winner_of(*lender).config;
    const auto [known, is_new] = slowdowns.try_emplace(config.key());
    if (is_new) known->second = borrower.slowdown(config);
    if (record.confirmation.empty()) return false;
    journal.borrowed(record.id, {.from = lender->id.problem, .slowdown = known->second});
  }
  return true;
}

}  // namespace teamtune
