#include "measure/confirmation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <teamtune/errors.hpp>

#include "measure/experiment.hpp"
#include "measure/finalist_times.hpp"
#include "measure/interference.hpp"

namespace teamtune {
namespace {

// The finalists of one problem, taking turns.
class Rounds {
 public:
  Rounds(const std::vector<Measurement>& finalists, const TuningPlan& plan, const OnFinalist& on_finalist)
      : plan_(plan), on_finalist_(on_finalist), results_(finalists) {
    for (Measurement& result : results_) {
      expected_.push_back(quiet_time(result.seconds));
      result.seconds.clear();
    }
  }

  /// A later process keeps the first one's batches and facts, and checks the outputs only once.
  Confirmation run(Experiment& experiment, std::uint64_t seed, bool is_first) {
    try {
      for (std::size_t i = 0; i < results_.size(); ++i) trials_.push_back(experiment.prepare(turn_to(i).config));
      if (is_first) choose_batches();
      if (const std::string fault = is_first ? check_all() : ""; !fault.empty()) return failure(Status::wrong, fault);
      take_rounds(seed);
      if (const std::string fault = check_all(); !fault.empty()) return failure(Status::wrong, fault);
      for (std::size_t i = 0; i < results_.size() && is_first; ++i) turn_to(i).facts.update(trials_[i]->facts());
      return results_;
    } catch (const Skip& skip) {
      return failure(status_of(skip), skip.what());
    }
  }

 private:
  Measurement& turn_to(std::size_t i) {
    current_ = i;
    on_finalist_(results_[i].config);
    return results_[i];
  }

  // Close rivals share one batch size, so that the fence weighs the same on each. One far behind gets a smaller one,
  // since a long sample is the likelier to be disturbed.
  void choose_batches() {
    const double fastest = std::ranges::min(expected_);
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const std::int64_t batch = batch_for(std::max(fastest, expected_[i] / 2), effort_.round_seconds);
      results_[i].batch = trials_[i]->can_batch() ? std::min(batch, trials_[i]->largest_batch()) : 1;
    }
  }

  std::string check_all() {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      if (trials_[i]->is_a_process()) continue;
      turn_to(i);
      trials_[i]->poison();
      trials_[i]->run(1);
      if (std::string fault = trials_[i]->check(); !fault.empty()) return fault;
    }
    return {};
  }

  void take_rounds(std::uint64_t seed) {
    const auto start = std::chrono::steady_clock::now();
    const double delayed_before = plan_.delay();
    std::vector<std::size_t> order(results_.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::mt19937_64 random(seed); !has_enough();) {
      std::ranges::shuffle(order, random);
      for (const std::size_t i : order) sample(i);
    }
    const double waiting = (plan_.delay() - delayed_before) /
                           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (waiting <= busy_share) return;
    for (Measurement& result : results_) result.facts.set(waiting_fact, std::min(1.0, waiting));
  }

  void sample(std::size_t i) {
    Measurement& result = turn_to(i);
    if (const std::int64_t launches = warm_up_for(i); launches > 0) trials_[i]->run(launches);
    last_expected_ = expected_[i];
    result.seconds.push_back(trials_[i]->run(result.batch));
    spent_ += result.seconds.back() * static_cast<double>(result.batch);
  }

  // Without these launches, a short kernel would be timed on a device as the previous finalist left it.
  std::int64_t warm_up_for(std::size_t i) const {
    constexpr double unlike_factor = 1.15;
    const double seconds = expected_[i];
    const bool is_unlike = std::max(seconds, last_expected_) > unlike_factor * std::min(seconds, last_expected_);
    if (is_unlike && trials_[i]->can_batch() && seconds < 5 * effort_.settle_seconds)
      return batch_for(seconds, effort_.settle_seconds);
    return seconds < effort_.round_seconds && !trials_[i]->is_a_process() ? 1 : 0;
  }

  // Looks at precision and never at who leads, which would bias the interval.
  bool has_enough() const {
    const std::size_t rounds = results_.front().seconds.size();
    // Out of time, a few rounds still give an honest interval, though a wide one.
    constexpr std::size_t fewest_rounds = 5;
    if (rounds < fewest_rounds) return false;
    if (plan_.seconds_left() <= 0) return true;
    if (needs_to_outlast_interference(rounds)) return false;
    if (rounds > fewest_rounds && spent_ > 3 * effort_.confirmation_seconds) return true;
    if (rounds < effort_.min_rounds) return false;
    if (rounds >= effort_.max_rounds || spent_ > effort_.confirmation_seconds) return true;
    return std::ranges::all_of(
        results_, [&](const Measurement& result) { return relative_error(result.seconds) < effort_.precision / 3; });
  }

  bool needs_to_outlast_interference(std::size_t rounds) const {
    // Even a slow kernel gets this many rounds.
    const bool is_early = rounds < 3 * effort_.busy_factor;
    const double most_seconds = 2 * static_cast<double>(effort_.busy_factor) * effort_.confirmation_seconds;
    if (rounds >= effort_.busy_factor * effort_.max_rounds || (!is_early && spent_ > most_seconds)) return false;
    const std::size_t needed = std::min(rounds, effort_.min_rounds) * 4 / 5;
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const std::vector<double>& seconds = results_[i].seconds;
      // A few samples may all be disturbed alike, which only the finalist's earlier time can show.
      if (undisturbed(seconds).size() < needed ||
          (is_early && std::ranges::min(seconds) > disturbed_factor * expected_[i]))
        return true;
    }
    return false;
  }

  Confirmation failure(Status status, const std::string& reason) const {
    return {
        {.config = results_[current_].config, .status = status, .reason = reason, .facts = results_[current_].facts}};
  }

  const TuningPlan& plan_;
  const Effort& effort_ = plan_.effort;
  const OnFinalist& on_finalist_;
  Confirmation results_;
  std::vector<double> expected_;
  std::vector<std::unique_ptr<Trial>> trials_;
  std::size_t current_ = 0;
  double last_expected_ = 0;
  double spent_ = 0;
};

void put_earlier_samples_first(Measurement& finalist, const Measurement& earlier) {
  auto rounds = rounds_by_process(earlier);
  rounds.push_back(finalist.seconds.size());
  finalist.facts.set(rounds_fact, fmt::to_string(fmt::join(rounds, " ")));
  finalist.seconds.insert(finalist.seconds.begin(), earlier.seconds.begin(), earlier.seconds.end());
}

}  // namespace

Confirmation confirm(Experiment& experiment, const std::vector<Measurement>& finalists, const TuningPlan& plan,
                     const OnFinalist& on_finalist) {
  std::vector<Measurement> fresh = finalists;
  // These describe the samples of an earlier confirmation, which this one does not keep.
  for (Measurement& finalist : fresh) {
    finalist.facts.erase(rounds_fact);
    finalist.facts.erase(waiting_fact);
  }
  return Rounds(fresh, plan, on_finalist).run(experiment, plan.seed, true);
}

Confirmation confirm_again(Experiment& experiment, const Confirmation& earlier, const TuningPlan& plan,
                           const OnFinalist& on_finalist) {
  // The samples so far give each process an order of its own.
  Confirmation latest =
      Rounds(earlier, plan, on_finalist).run(experiment, plan.seed + earlier.front().seconds.size(), false);
  if (latest.front().status != Status::ok) return latest;
  for (std::size_t i = 0; i < latest.size(); ++i) put_earlier_samples_first(latest[i], earlier[i]);
  return latest;
}

}  // namespace teamtune
