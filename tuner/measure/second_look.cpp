#include "measure/second_look.hpp"

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>

#include "measure/interference.hpp"
#include "measure/verdict.hpp"

namespace teamtune {
namespace {

// The system does not see every delay. Longer ones than this are rare even on a busy machine.
constexpr double long_burst_seconds = 0.05;
// Each pass comes well after the one before, and so meets other bursts. More is at stake while the default stands.
constexpr int passes_after_a_gain = 2;
constexpr int passes_without_one = 8;

struct Suspect {
  const Candidate* candidate;
  std::int64_t batch;
  /// Its fastest time so far.
  double seconds;
  /// The times of which that is the fastest, without those taken in unusual delays.
  int times = 1;
  /// Whether its last two times differ as if one was disturbed.
  bool wavers = false;
  bool is_settled = false;
};

// Records a repeated measurement if it failed, or is faster than `to_beat`.
void keep_repeat(const Measurement& again, double to_beat, const TuningPlan& plan, Ledger& ledger) {
  if (again.status != Status::ok) {
    ledger.add(again);
    plan.on_measured(again, 1);
  } else if (quiet_time(again.seconds) < to_beat) {
    ledger.correct(again);
  }
}

// What the machine adds to a sample, as the finalists' samples show.
class Delays {
 public:
  explicit Delays(const Confirmation& finalists) {
    for (const Measurement& finalist : finalists) {
      const double least = std::ranges::min(finalist.seconds);
      for (const double time : finalist.seconds) seen_.push_back((time - least) * static_cast<double>(finalist.batch));
    }
    std::ranges::sort(seen_);
  }

  double longest() const { return seen_.back(); }
  double chance_of(double seconds) const {
    return static_cast<double>(1 + (seen_.end() - std::ranges::lower_bound(seen_, seconds))) /
           static_cast<double>(1 + seen_.size());
  }

 private:
  std::vector<double> seen_;
};

// Whether a config that is really the fastest, and much faster than it looks, would hardly ever be delayed so often.
bool is_truly_slower(const Suspect& suspect, double best, const Delays& delays) {
  constexpr double risk = 1e-3;
  const double delay = suspect.seconds - std::min(best, suspect.seconds / disturbed_factor);
  return std::pow(delays.chance_of(delay * static_cast<double>(suspect.batch)), suspect.times) < risk;
}

void look_at(Suspect& suspect, double best, const Delays& delays, Experiment& experiment, const TuningPlan& plan,
             Ledger& ledger) {
  ledger.begin(suspect.candidate->config);
  double seconds = 0;
  double error = 0;
  const double delayed_before = plan.delay();
  try {
    const auto trial = experiment.prepare(suspect.candidate->config);
    seconds = trial->run(suspect.batch);
    error = trial->lone_launch_error();
  } catch (const Skip&) {
    suspect.is_settled = true;
    return;
  }
  const bool is_much_faster = seconds * disturbed_factor < suspect.seconds;
  suspect.wavers = is_much_faster || seconds > disturbed_factor * suspect.seconds;
  if (!is_much_faster || seconds > best + error) {
    suspect.seconds = std::min(suspect.seconds, seconds);
    suspect.times += plan.delay() - delayed_before <= delays.longest() ? 1 : 0;
    suspect.is_settled = suspect.times > 1 && is_truly_slower(suspect, best + error, delays);
    return;
  }
  // With no time to beat, it is not given up again.
  const Measurement again = measure(experiment, *suspect.candidate, plan.effort);
  keep_repeat(again, best, plan, ledger);
  suspect.is_settled = again.status != Status::ok || quiet_time(again.seconds) < disturbed_factor * seconds;
}

// The losers that a delay of so many seconds may have kept from being the fastest.
std::vector<Suspect> suspects_of(const ProblemRecord& record, const Space& space, double best, double delay) {
  std::vector<Suspect> suspects;
  for (const Candidate& candidate : space) {
    const Measurement* known = record.find(candidate.config);
    if (known == nullptr || known->status != Status::ok || !candidate.skip_reason.empty() ||
        finalist_index(record.confirmation, candidate.config))
      continue;
    if (const double time = quiet_time(known->seconds); time > best && time < best + delay)
      suspects.push_back({.candidate = &candidate, .batch = known->batch, .seconds = time});
  }
  return suspects;
}

}  // namespace

void take_second_look(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger,
                      double seconds_delayed) {
  const ProblemRecord& record = ledger.record();
  const FinalistTimes times(record.confirmation);
  const bool has_gain = decide(record).finding == Finding::gain;
  bool is_busy = times.was_busy();
  if (has_gain && !is_busy && seconds_delayed < long_burst_seconds) return;

  const double best = times.seconds(times.ranking().front());
  const Delays delays(record.confirmation);
  std::vector<Suspect> suspects = suspects_of(record, space, best, seconds_delayed + long_burst_seconds);
  for (int pass = 0; pass < (has_gain ? passes_after_a_gain : passes_without_one); ++pass) {
    for (Suspect& suspect : suspects) {
      if (plan.seconds_left() > 0) look_at(suspect, best, delays, experiment, plan, ledger);
    }
    // On a busy machine two times can agree and both be disturbed.
    const auto wavering = std::ranges::count_if(suspects, &Suspect::wavers);
    is_busy =
        is_busy || (pass == 0 && static_cast<double>(wavering) > 2 * busy_share * static_cast<double>(suspects.size()));
    std::erase_if(suspects,
                  [&](const Suspect& suspect) { return suspect.is_settled || (!is_busy && !suspect.wavers); });
  }
}

}  // namespace teamtune
