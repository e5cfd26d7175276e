#include "recorded/replay.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_map>

#include "measure/loop.hpp"
#include "measure/verdict.hpp"
#include "recorded/recording.hpp"
#include "search/search.hpp"

namespace teamtune {
namespace {

// Gives back recorded samples, drawn at random, and counts launches.
class RecordedExperiment final : public Experiment {
 public:
  RecordedExperiment(const Recording& recording, std::uint64_t seed)
      : recording_(recording),
        costs_(costs_of(recording)),
        launches_(recording.measurements.size()),
        was_launched_(launches_.size()),
        random_(seed) {
    for (const Measurement& measurement : recording.measurements)
      indices_.emplace(measurement.config.key(), indices_.size());
  }

  Space space() override {
    Space space;
    for (const Measurement& measurement : recording_.measurements) {
      space.push_back({.config = measurement.config,
                       .facts = measurement.facts,
                       .skip_reason = measurement.status == Status::skipped ? "skipped" : "",
                       .outlook = static_cast<int>(measurement.facts.number_or(outlook_fact, 0))});
      space.back().facts.erase(cold_fact);
    }
    return space;
  }

  std::unique_ptr<Trial> prepare(const Settings& config) override {
    return std::make_unique<RecordedTrial>(*this, index_of(config));
  }
  Work work() const override { return {}; }

  std::size_t index_of(const Settings& config) const { return indices_.at(config.key()); }
  Visit take_launches(const Settings& config) {
    const std::size_t index = index_of(config);
    return {.index = index, .launches = std::exchange(launches_[index], 0)};
  }

 private:
  class RecordedTrial final : public Trial {
   public:
    RecordedTrial(RecordedExperiment& owner, std::size_t index) : owner_(owner), index_(index) {}

    void poison() override {}
    double run(std::int64_t launches) override {
      owner_.launches_[index_] += launches;
      if (seconds().empty()) return 0;
      const double sample = seconds()[owner_.random_() % seconds().size()];
      const double off = clock_noise(launches) + (owner_.was_launched_[index_] ? 0 : first_delay());
      owner_.was_launched_[index_] = true;
      return std::max(sample / 2, sample + (off / static_cast<double>(launches)));
    }
    double lone_launch_error() const override { return has_device_clock() ? device_clock_error : lone_launch_seconds; }
    bool runs_host_code() const override { return recorded().facts.find(host_code_fact) != nullptr; }
    std::string check() override { return seconds().empty() ? "it failed when it was recorded" : ""; }

   private:
    const std::vector<double>& seconds() const { return owner_.costs_[index_]; }
    const Measurement& recorded() const { return owner_.recording_.measurements[index_]; }
    bool has_device_clock() const {
      return owner_.recording_.is_foreign || recorded().facts.text_or(clock_fact, "") == device_clock;
    }

    // A recorded batch has averaged out what a shorter one is off by. The host's fences only ever add time.
    double clock_noise(std::int64_t launches) {
      if (owner_.recording_.scores) return 0;
      if (has_device_clock()) return std::normal_distribution(0.0, device_clock_error / 2)(owner_.random_);
      if (2 * launches > recorded().batch) return 0;
      return std::uniform_real_distribution(0.0, lone_launch_seconds)(owner_.random_);
    }

    // On an H200, about one first launch in ten takes some microseconds more, and as many wait far longer for their
    // code.
    double first_delay() {
      if (owner_.recording_.scores || !has_device_clock()) return 0;
      const double share = std::uniform_real_distribution()(owner_.random_);
      const auto chance = owner_.random_() % 10;
      if (chance == 0) return 8e-6 * share;
      return chance == 1 ? 20e-6 * std::pow(30, share) : 0;
    }

    RecordedExperiment& owner_;
    std::size_t index_;
  };

  const Recording& recording_;
  std::vector<std::vector<double>> costs_;
  std::vector<std::int64_t> launches_;
  std::vector<bool> was_launched_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::mt19937_64 random_;
};

// Notes the launches that each config of the search took, and has room for so many configs.
class TracingLedger final : public MemoryLedger {
 public:
  TracingLedger(const Recording& recording, RecordedExperiment& experiment, std::size_t evaluations)
      : MemoryLedger(recording.default_config, recording.roles, recording.id),
        experiment_(experiment),
        evaluations_(evaluations) {}

  void add(const Measurement& measurement) override {
    if (measurement.status != Status::skipped) {
      configs_ += record().find(measurement.config) == nullptr ? 1 : 0;
      trace.push_back(experiment_.take_launches(measurement.config));
    }
    MemoryLedger::add(measurement);
  }
  bool has_room() const override { return configs_ < evaluations_; }

  std::vector<Visit> trace;

 private:
  RecordedExperiment& experiment_;
  std::size_t evaluations_;
  std::size_t configs_ = 0;
};

}  // namespace

Replay replay(const Recording& recording, std::size_t evaluations, std::uint64_t seed, bool at_random,
              std::deque<ProblemRecord>* earlier) {
  RecordedExperiment experiment(recording, seed);
  TracingLedger ledger(recording, experiment, evaluations);
  const auto make_search = [&](const Space& space) {
    if (at_random) return random_search(space, {recording.default_config}, seed);
    return guided_search(space, {recording.default_config}, seed, roles_of(recording.roles, space),
                         earlier != nullptr ? precedents_for(ledger.record(), *earlier) : std::vector<Precedent>());
  };
  search_then_confirm(experiment, experiment.space(),
                      {.effort = Effort().for_search(), .seed = seed, .make_search = make_search}, ledger);

  Replay result{.seed = seed, .pick = {}, .trace = ledger.trace, .confirmation = {}};
  const ProblemRecord& record = ledger.record();
  if (earlier != nullptr) earlier->push_back(record);
  if (record.confirmation.empty()) return result;
  for (const Measurement& finalist : record.confirmation)
    result.confirmation.push_back(experiment.take_launches(finalist.config));
  result.pick = result.confirmation[decide(record).best].index;
  return result;
}

}  // namespace teamtune
