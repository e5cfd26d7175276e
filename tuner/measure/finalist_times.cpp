#include "measure/finalist_times.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>
#include <teamtune/errors.hpp>

#include "journal/roles.hpp"
#include "measure/interference.hpp"
#include "measure/verdict.hpp"

namespace teamtune {
namespace {

// Fewer samples than this could as well be luck, and give no interval worth having.
constexpr std::size_t fewest_kept = 3;

// Here and below, there is one estimate from each process.
double centre_of(const std::vector<LogRatio>& estimates) {
  double centre = 0;
  for (const LogRatio& estimate : estimates) centre += estimate.centre / static_cast<double>(estimates.size());
  return centre;
}

double variance_between(const std::vector<LogRatio>& estimates) {
  const double centre = centre_of(estimates);
  double squares = 0;
  for (const LogRatio& estimate : estimates) squares += std::pow(estimate.centre - centre, 2);
  return squares / std::max(1.0, static_cast<double>(estimates.size()) - 1);
}

std::vector<LogRatio> gains_in(const std::vector<std::vector<Trimmed>>& times, std::size_t rival,
                               std::size_t the_default) {
  std::vector<LogRatio> estimates;
  for (const auto& process : times) {
    const Trimmed& above = process[the_default];
    const Trimmed& below = process[rival];
    estimates.push_back({.centre = above.mean - below.mean,
                         .standard_error = standard_error(above, below),
                         .degrees_of_freedom = std::min(above.kept, below.kept) - 1});
  }
  return estimates;
}

Ratio join_processes(const std::vector<LogRatio>& estimates, double alpha, double prior_variance = 0) {
  const auto count = static_cast<double>(estimates.size());
  const double centre = centre_of(estimates);
  if (estimates.size() < processes_for_interval) {
    Ratio span{.value = std::exp(centre), .low = HUGE_VAL, .high = 0};
    for (const LogRatio& estimate : estimates) {
      const Ratio own = estimate.interval(alpha);
      span.low = std::min(span.low, own.low);
      span.high = std::max(span.high, own.high);
    }
    return span;
  }
  std::vector<double> within(estimates.size());
  std::ranges::transform(estimates, within.begin(),
                         [](const LogRatio& own) { return std::pow(own.standard_error, 2); });
  // A few processes can agree by chance: more closely than each knows its own result, or than they do about others.
  const double variance = std::max({variance_between(estimates), median(within), prior_variance});
  return LogRatio{.centre = centre, .standard_error = std::sqrt(variance / count), .degrees_of_freedom = count - 1}
      .interval(alpha);
}

}  // namespace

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

double risk_among(std::size_t finalists) { return 0.05 / static_cast<double>(std::max<std::size_t>(2, finalists) - 1); }

FinalistTimes::FinalistTimes(const Confirmation& confirmation) {
  const Measurement& first = confirmation.front();
  const auto parts = rounds_by_process(first);
  std::vector<std::vector<Trimmed>> calm;
  std::size_t disturbed = 0;
  for (std::size_t start = 0; const std::size_t rounds : parts) {
    const std::size_t needed = std::min(fewest_kept, rounds);
    bool is_calm = true;
    std::vector<Trimmed>& process = times_.emplace_back();
    for (const Measurement& finalist : confirmation) {
      const auto samples = std::span(finalist.seconds).subspan(start, rounds);
      const std::size_t good = undisturbed(samples).size();
      process.emplace_back(samples, rounds - std::max(good, needed));
      is_calm = is_calm && good >= needed;
      disturbed += rounds - good;
    }
    if (is_calm) calm.push_back(process);
    start += rounds;
  }
  for (std::size_t i = 1; i < confirmation.size(); ++i) {
    if (is_withheld(confirmation[i].facts)) withheld_ = i;
  }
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
  std::vector<LogRatio> estimates;
  for (const auto& process : times_) {
    const Trimmed& own = process[finalist];
    estimates.push_back(
        {.centre = own.mean, .standard_error = standard_error(own), .degrees_of_freedom = own.kept - 1});
  }
  return join_processes(estimates, 0.05);
}

Ratio FinalistTimes::gain(std::size_t rival, std::size_t the_default, double alpha) const {
  if (rival == the_default) return {.value = 1, .low = 1, .high = 1};
  std::vector<double> variances;
  for (std::size_t other = 0; other < times_.front().size(); ++other) {
    if (other != the_default) variances.push_back(variance_between(gains_in(times_, other, the_default)));
  }
  return join_processes(gains_in(times_, rival, the_default), alpha, median(variances));
}

Ratio FinalistTimes::gain(std::size_t rival, std::size_t the_default) const {
  return gain(rival, the_default, risk_among(times_.front().size()));
}

bool FinalistTimes::really_beats(std::size_t rival, std::size_t the_default, double margin) const {
  return gain(rival, the_default).low > 1 + margin;
}

Finding FinalistTimes::weigh(std::size_t rival, std::size_t the_default, double margin) const {
  if (really_beats(rival, the_default, margin)) return Finding::gain;
  // Each end is a one-sided 95% bound. "No gain" must hold of every rival, so the risk need not be split.
  const Ratio likely = gain(rival, the_default, 0.1);
  const bool is_ruled_out = likely.high < 1 + std::max(notable_gain, margin) && likely.low <= 1 + margin;
  return is_ruled_out ? Finding::no_gain : Finding::undecided;
}

}  // namespace teamtune
