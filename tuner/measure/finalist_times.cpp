#include "measure/finalist_times.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>
#include <teamtune/errors.hpp>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"
#include "measure/interference.hpp"

namespace teamtune {

std::vector<std::size_t> rounds_by_process(const Measurement& finalist) {
  const std::size_t all = finalist.seconds.size();
  const Value* fact = finalist.facts.find(rounds_fact);
  if (fact == nullptr) return {all};
  std::istringstream text(fact->text());
  std::vector<std::size_t> parts(std::istream_iterator<std::size_t>(text), {});
  if (std::ranges::any_of(parts, [&](std::size_t part) { return part < 2 || part > all; }) ||
      std::reduce(parts.begin(), parts.end()) != all)
    throw InputError("rounds_by_process must add up to the finalist's samples, with at least two in each process");
  return parts;
}

std::string scope_of_interval(std::size_t processes) {
  if (processes == 1) return "within one process";
  return (processes < processes_for_interval ? "within " : "across ") + std::to_string(processes) + " processes";
}

FinalistTimes::FinalistTimes(const Confirmation& confirmation) {
  const Measurement& first = confirmation.front();
  const auto parts = rounds_by_process(first);
  std::vector<std::vector<LogTimes>> calm;
  std::size_t disturbed = 0;
  for (std::size_t start = 0; const std::size_t rounds : parts) {
    std::vector<LogTimes>& process = times_.emplace_back();
    for (const Measurement& finalist : confirmation) {
      const auto samples = std::span(finalist.seconds).subspan(start, rounds);
      process.emplace_back(samples, Trim::disturbed);
      disturbed += rounds - undisturbed(samples).size();
    }
    if (std::ranges::all_of(process, &LogTimes::is_calm)) calm.push_back(process);
    start += rounds;
  }
  for (std::size_t i = 1; i < confirmation.size(); ++i) {
    if (is_withheld(confirmation[i].facts)) withheld_ = i;
  }
  if (first.facts.text_or(clock_fact, "") == device_clock) shared_error_ = device_clock_bias;
  attempts_ = parts.size();
  calm_ = calm.size();
  if (calm_ >= processes_for_interval) times_ = std::move(calm);
  processes_ = times_.size();
  if (first.facts.find(own_processes_fact) != nullptr) processes_ = calm_ = attempts_ = first.seconds.size();
  was_busy_ =
      first.facts.find(waiting_fact) != nullptr ||
      static_cast<double>(disturbed) > busy_share * static_cast<double>(confirmation.size() * first.seconds.size());
}

std::vector<std::size_t> FinalistTimes::ranking() const {
  std::vector<std::size_t> order(times_.front().size());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, withheld_);
  std::ranges::stable_sort(order, {}, [&](std::size_t finalist) { return seconds(finalist); });
  return order;
}

double FinalistTimes::seconds(std::size_t finalist) const {
  double mean = 0;
  for (const auto& process : times_) mean += process[finalist].mean / static_cast<double>(times_.size());
  return std::exp(mean);
}

Ratio FinalistTimes::time(std::size_t finalist) const {
  std::vector<Estimate> estimates(times_.size());
  std::ranges::transform(times_, estimates.begin(), [&](const auto& process) { return process[finalist].estimate(); });
  return across_processes(std::move(estimates)).interval();
}

Estimate FinalistTimes::speedup(std::size_t rival, std::size_t baseline) const {
  // Processes that agree about this rival more closely than they do about most others do so by chance.
  std::vector<double> variances;
  for (std::size_t other = 0; other < times_.front().size(); ++other) {
    std::vector<double> gains(times_.size());
    std::ranges::transform(times_, gains.begin(),
                           [&](const auto& process) { return process[baseline].mean - process[other].mean; });
    if (other != baseline) variances.push_back(variance_of(gains));
  }
  std::vector<Estimate> estimates(times_.size());
  std::ranges::transform(times_, estimates.begin(),
                         [&](const auto& process) { return estimate_speedup(process[baseline], process[rival]); });
  return across_processes(std::move(estimates), median(variances));
}

double FinalistTimes::risk() const { return 0.025 / static_cast<double>(times_.front().size() - 1); }

Ratio FinalistTimes::gain(std::size_t rival, std::size_t baseline) const {
  if (rival == baseline) return {.value = 1, .low = 1, .high = 1};
  const Ratio ratio = speedup(rival, baseline).interval(2 * risk());
  // An error that both times share changes the size of a gain, but cannot make it a loss.
  const double doubt = shared_error_ / std::min(seconds(rival), seconds(baseline));
  const auto moved = [&](double bound, double side) {
    return bound * std::exp(side * std::min(doubt, 0.5) * (1 - std::min(bound, 1 / bound)));
  };
  return {.value = ratio.value, .low = moved(ratio.low, -1), .high = moved(ratio.high, 1)};
}

Finding FinalistTimes::weigh(std::size_t rival, std::size_t baseline, double margin) const {
  if (rival == baseline) return Finding::no_gain;
  const Estimate estimate = speedup(rival, baseline);
  if (is_faster(estimate, {.risk = risk(), .margin = margin})) return Finding::gain;
  // Each end is a one-sided 95% bound. "No gain" must hold of every rival, so the risk need not be split.
  const Ratio likely = estimate.interval(0.1);
  const bool is_ruled_out = likely.high < 1 + std::max(notable_gain, margin) && likely.low <= 1 + margin;
  return is_ruled_out ? Finding::no_gain : Finding::undecided;
}

}  // namespace teamtune
