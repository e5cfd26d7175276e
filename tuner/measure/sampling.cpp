#include "measure/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>

#include "measure/experiment.hpp"
#include "measure/interference.hpp"
#include "measure/probes.hpp"
#include "measure/statistics.hpp"

namespace teamtune {
namespace {

bool has_enough(const std::vector<double>& seconds, double spent, double best, const Effort& effort) {
  if (seconds.size() >= effort.max_samples) return true;
  if (seconds.size() >= effort.beaten_samples && std::ranges::min(seconds) > effort.beaten_factor * best) return true;
  if (seconds.size() >= 3 && spent > effort.max_seconds) return true;
  return seconds.size() >= effort.min_samples && relative_error(seconds) <= effort.precision;
}

void add_samples(Trial& trial, const Effort& effort, double best, Measurement& measurement) {
  for (double spent = 0; !has_enough(measurement.seconds, spent, best, effort);) {
    measurement.seconds.push_back(trial.run(measurement.batch));
    spent += measurement.seconds.back() * static_cast<double>(measurement.batch);
  }
}

// Returns what is wrong with the output, if anything.
std::string sample(Trial& trial, const Effort& effort, double best, Probes& probes, Measurement& measurement) {
  if (trial.is_a_process()) {
    add_samples(trial, effort, best, measurement);
    return {};
  }
  trial.poison();
  const double first = trial.run(1);
  if (std::string fault = trial.check(); !fault.empty()) return fault;

  probes.use_clock_of(trial);
  const double hopeless = hopeless_seconds(best, trial.lone_launch_error());
  const bool may_set_up = trial.runs_host_code();
  if (may_set_up) measurement.facts.set(host_code_fact, 1);
  const double allowance = may_set_up ? longest_set_up_seconds : effort.first_launch_seconds;
  if (first > hopeless + allowance || (!may_set_up && probes.settle(measurement.config, first, best))) {
    measurement.seconds = {first};
    if (effort.may_probe) measurement.facts.set(cold_fact, 1);
    return {};
  }
  const double second = trial.run(1);
  const double pilot = std::min(first, second);
  const bool is_done = pilot > hopeless || probes.are_two_enough(first, second, best);
  measurement.batch = !is_done && trial.can_batch() ? probes.batch(pilot) : 1;
  measurement.seconds = {measurement.batch == 1 ? second : trial.run(measurement.batch)};
  if (!is_done && (measurement.batch == 1 || !probes.is_one_batch_enough(measurement.seconds.front(), pilot))) {
    // Two launches that disagree widely mean that one was disturbed, and so one sample is not enough to go by.
    if (measurement.batch == 1 && second > effort.beaten_factor * first) measurement.seconds.clear();
    add_samples(trial, effort, best, measurement);
  }
  probes.learn(measurement.config, first, quiet_time(measurement.seconds), best);
  return trial.check();
}

}  // namespace

Effort Effort::quick() {
  return {.sample_seconds = 3e-4,
          .min_samples = 3,
          .max_samples = 6,
          .precision = 0.05,
          .max_seconds = 0.02,
          .round_seconds = 3e-4,
          .finalists = 3,
          .min_rounds = 10,
          .max_rounds = 20,
          .confirmation_seconds = 0.1};
}

Effort Effort::for_search() const {
  Effort effort = *this;
  effort.sample_seconds = 2e-4;
  effort.min_samples = effort.max_samples = 3;
  effort.beaten_factor = 1.15;
  effort.beaten_samples = 1;
  effort.first_launch_seconds = 2e-3;
  effort.may_probe = true;
  effort.finalists += 2;
  effort.confirmation_seconds = std::min(confirmation_seconds, 0.3);
  return effort;
}

Effort Effort::for_one_of_several() const {
  Effort effort = *this;
  effort.min_rounds /= 3;
  effort.max_rounds /= 6;
  effort.confirmation_seconds /= 3;
  return effort;
}

double hopeless_seconds(double best, double lone_launch_error) {
  // Single launches vary too much to rule out anything closer than this.
  constexpr double hopeless_factor = 3;
  return (hopeless_factor * best) + lone_launch_error;
}

std::int64_t batch_for(double seconds, double sample_seconds) {
  constexpr double max_batch = 100'000;
  return static_cast<std::int64_t>(std::clamp(std::round(sample_seconds / seconds), 1.0, max_batch));
}

Measurement measure(Experiment& experiment, const Candidate& candidate, const Effort& effort, double best) {
  Probes none({});
  return measure(experiment, candidate, effort, best, none);
}

Measurement measure(Experiment& experiment, const Candidate& candidate, const Effort& effort, double best,
                    Probes& probes) {
  Measurement measurement{
      .config = candidate.config, .status = Status::skipped, .reason = candidate.skip_reason, .facts = candidate.facts};
  if (!candidate.skip_reason.empty()) return measurement;
  if (candidate.outlook != 0) measurement.facts.set(outlook_fact, candidate.outlook);
  try {
    const auto trial = experiment.prepare(candidate.config);
    measurement.reason = sample(*trial, effort, best, probes, measurement);
    measurement.status = measurement.reason.empty() ? Status::ok : Status::wrong;
    if (measurement.status == Status::ok) measurement.facts.update(trial->facts());
  } catch (const Skip& skip) {
    measurement.status = status_of(skip);
    measurement.reason = skip.what();
  }
  if (measurement.status != Status::ok) measurement.seconds.clear();
  return measurement;
}

}  // namespace teamtune
