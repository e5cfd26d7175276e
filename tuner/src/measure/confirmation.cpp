#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <teamtune/confirmation.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/statistics.hpp>

#include "journal/roles.hpp"

namespace teamtune {
namespace {

// Whether two configs differ only in that the first has less of `axis`.
bool has_less_of(const std::string& axis, const Settings& config, Settings other) {
  const double factor = config.number_or(axis, 0);
  if (factor >= other.number_or(axis, 0)) return false;
  other.set(axis, factor);
  return config == other;
}

// The finalists of one problem, taking turns.
class Rounds {
 public:
  Rounds(const std::vector<Measurement>& finalists, const Effort& effort, const ConfirmationHooks& hooks)
      : effort_(effort), hooks_(hooks), results_(finalists) {
    for (Measurement& result : results_) {
      expected_.push_back(typical(result.seconds));
      result.seconds.clear();
    }
  }

  Confirmation run(Experiment& experiment, std::uint64_t seed) {
    try {
      for (std::size_t i = 0; i < results_.size(); ++i) trials_.push_back(experiment.prepare(take_turn(i).config));
      choose_batches();
      if (const std::string fault = check_all(); !fault.empty()) return failure(Status::wrong, fault);

      std::vector<std::size_t> order(results_.size());
      std::iota(order.begin(), order.end(), 0);
      for (std::mt19937_64 random(seed); !has_enough();) {
        std::ranges::shuffle(order, random);
        for (const std::size_t i : order) sample(i);
      }
      if (const std::string fault = check_all(); !fault.empty()) return failure(Status::wrong, fault);
      for (std::size_t i = 0; i < results_.size(); ++i) take_turn(i).facts.update(trials_[i]->facts());
      return results_;
    } catch (const Skip& skip) {
      return failure(Status::skipped, skip.what());
    }
  }

 private:
  Measurement& take_turn(std::size_t i) {
    turn_ = i;
    hooks_.on_turn(results_[i].config);
    return results_[i];
  }

  // Close rivals share one batch size, so that the fence weighs the same on each; one far behind gets a shorter one.
  void choose_batches() {
    const double fastest = std::ranges::min(expected_);
    for (std::size_t i = 0; i < results_.size(); ++i) {
      results_[i].batch =
          trials_[i]->can_batch() ? batch_for(std::max(fastest, expected_[i] / 10), effort_.round_seconds) : 1;
    }
  }

  std::string check_all() {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      take_turn(i);
      trials_[i]->poison();
      trials_[i]->run(1);
      if (std::string fault = trials_[i]->check(); !fault.empty()) return fault;
    }
    return {};
  }

  void sample(std::size_t i) {
    Measurement& result = take_turn(i);
    // A short kernel would otherwise be timed on caches that the previous finalist arranged.
    if (expected_[i] < effort_.round_seconds) trials_[i]->run(1);
    result.seconds.push_back(trials_[i]->run(result.batch));
    spent_ += result.seconds.back() * static_cast<double>(result.batch);
  }

  // Looks at precision and never at who leads, which would bias the interval.
  bool has_enough() const {
    const std::size_t rounds = results_.front().seconds.size();
    // Out of time, a few rounds still give an honest interval, though a wide one.
    constexpr std::size_t fewest_rounds = 5;
    if (rounds < fewest_rounds) return false;
    if (hooks_.seconds_left() <= 0 || (rounds > fewest_rounds && spent_ > 3 * effort_.confirmation_seconds))
      return true;
    if (rounds < effort_.min_rounds) return false;
    if (rounds >= effort_.max_rounds || spent_ > effort_.confirmation_seconds) return true;
    return std::ranges::all_of(
        results_, [&](const Measurement& result) { return relative_error(result.seconds) < effort_.precision / 3; });
  }

  Confirmation failure(Status status, const std::string& reason) const {
    return {{.config = results_[turn_].config, .status = status, .reason = reason, .facts = results_[turn_].facts}};
  }

  const Effort& effort_;
  const ConfirmationHooks& hooks_;
  Confirmation results_;
  std::vector<double> expected_;
  std::vector<std::unique_ptr<Trial>> trials_;
  std::size_t turn_ = 0;
  double spent_ = 0;
};

}  // namespace

std::vector<Measurement> choose_finalists(const ProblemRecord& record, std::size_t count) {
  std::vector<std::pair<double, const Measurement*>> ranking;
  for (const Measurement& measurement : record.measurements()) {
    if (measurement.status == Status::ok) ranking.emplace_back(typical(measurement.seconds), &measurement);
  }
  std::ranges::sort(ranking);

  std::vector<Measurement> finalists;
  std::size_t others = 0;
  const Roles roles = roles_of(record);
  std::set<std::string> groups{""};
  for (const auto& [seconds, measurement] : ranking) {
    const bool leads_its_group = groups.insert(measurement->config.text_or(roles.group_axis, "")).second;
    if (measurement->config == record.default_config) {
      finalists.insert(finalists.begin(), *measurement);
    } else if ((others++ < count && seconds < 2 * ranking.front().first) || leads_its_group ||
               has_less_of(roles.spare_axis, measurement->config, ranking.front().second->config)) {
      finalists.push_back(*measurement);
    }
  }
  return finalists;
}

Confirmation confirm(Experiment& experiment, const std::vector<Measurement>& finalists, const Effort& effort,
                     std::uint64_t seed, const ConfirmationHooks& hooks) {
  return Rounds(finalists, effort, hooks).run(experiment, seed);
}

}  // namespace teamtune
