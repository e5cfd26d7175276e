#include "recorded/replay.hpp"

#include <algorithm>
#include <random>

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
      : recording_(recording), costs_(costs_of(recording)), launches_(recording.measurements.size()), random_(seed) {}

  Space space() override {
    Space space;
    for (const Measurement& measurement : recording_.measurements) {
      space.push_back({.config = measurement.config,
                       .facts = measurement.facts,
                       .skip_reason = measurement.status == Status::skipped ? "skipped" : ""});
    }
    return space;
  }

  std::unique_ptr<Trial> prepare(const Settings& config) override {
    return std::make_unique<RecordedTrial>(*this, index_of(config));
  }
  Work work() const override { return {}; }

  std::size_t index_of(const Settings& config) const {
    return std::ranges::find(recording_.measurements, config, &Measurement::config) - recording_.measurements.begin();
  }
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
      return seconds().empty() ? 0 : seconds()[owner_.random_() % seconds().size()];
    }
    std::string check() override { return seconds().empty() ? "it failed when it was recorded" : ""; }

   private:
    const std::vector<double>& seconds() const { return owner_.costs_[index_]; }

    RecordedExperiment& owner_;
    std::size_t index_;
  };

  const Recording& recording_;
  std::vector<std::vector<double>> costs_;
  std::vector<std::int64_t> launches_;
  std::mt19937_64 random_;
};

// Notes the launches that each config of the search took, and has room for so many configs.
class TracingLedger final : public MemoryLedger {
 public:
  TracingLedger(const Recording& recording, RecordedExperiment& experiment, std::size_t evaluations)
      : MemoryLedger(recording.default_config, recording.roles), experiment_(experiment), evaluations_(evaluations) {}

  void add(const Measurement& measurement) override {
    MemoryLedger::add(measurement);
    if (measurement.status != Status::skipped) trace.push_back(experiment_.take_launches(measurement.config));
  }
  bool has_room() const override { return trace.size() < evaluations_; }

  std::vector<Visit> trace;

 private:
  RecordedExperiment& experiment_;
  std::size_t evaluations_;
};

}  // namespace

Replay replay(const Recording& recording, std::size_t evaluations, std::uint64_t seed, bool at_random) {
  RecordedExperiment experiment(recording, seed);
  TracingLedger ledger(recording, experiment, evaluations);
  const auto make_search = [&](const Space& space) {
    return at_random ? random_search(space, {recording.default_config}, seed)
                     : guided_search(space, {recording.default_config}, seed, roles_of(recording.roles, space));
  };
  search_then_confirm(experiment, experiment.space(),
                      {.effort = Effort().for_search(), .seed = seed, .make_search = make_search}, ledger);

  Replay result{.seed = seed, .pick = {}, .trace = ledger.trace, .confirmation = {}};
  const ProblemRecord& record = ledger.record();
  if (record.confirmation.empty()) return result;
  for (const Measurement& finalist : record.confirmation)
    result.confirmation.push_back(experiment.take_launches(finalist.config));
  result.pick = result.confirmation[decide(record).best].index;
  return result;
}

}  // namespace teamtune
