#include <algorithm>
#include <limits>
#include <random>
#include <teamtune/confirmation.hpp>
#include <teamtune/replay.hpp>
#include <teamtune/search.hpp>
#include <teamtune/statistics.hpp>
#include <teamtune/verdict.hpp>

namespace teamtune {
namespace {

// Gives back recorded samples, drawn at random, and counts launches.
class RecordedExperiment final : public Experiment {
 public:
  RecordedExperiment(const Recording& recording, std::uint64_t seed)
      : recording_(recording), launches_(recording.measurements.size()), random_(seed) {}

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
  Visit take_launches(std::size_t index) { return {.index = index, .launches = std::exchange(launches_[index], 0)}; }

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
    const std::vector<double>& seconds() const { return owner_.recording_.measurements[index_].seconds; }

    RecordedExperiment& owner_;
    std::size_t index_;
  };

  const Recording& recording_;
  std::vector<std::int64_t> launches_;
  std::mt19937_64 random_;
};

}  // namespace

Replay replay(const Recording& recording, std::size_t evaluations, std::uint64_t seed, bool at_random) {
  RecordedExperiment experiment(recording, seed);
  const Space space = experiment.space();
  const auto search = at_random ? random_search(space, {recording.default_config}, seed)
                                : guided_search(space, {recording.default_config}, seed);
  const Effort effort = Effort().for_search();
  ProblemRecord record({});
  record.default_config = recording.default_config;

  Replay result{.seed = seed, .pick = {}, .trace = {}, .confirmation = {}};
  const auto evaluate = [&](std::size_t index, double best) {
    record.add(measure(experiment, space[index], effort, best));
    if (space[index].skip_reason.empty()) result.trace.push_back(experiment.take_launches(index));
    return record.measurements().back();
  };
  drive(*search, evaluate, [&] { return result.trace.size() < evaluations; });

  const auto finalists = choose_finalists(record, effort.finalists);
  if (finalists.empty()) return result;
  const Confirmation confirmation = confirm(experiment, finalists, effort, seed, {});
  for (const Measurement& finalist : confirmation)
    result.confirmation.push_back(experiment.take_launches(experiment.index_of(finalist.config)));
  result.pick = result.confirmation[decide(confirmation, record.default_config).best].index;
  return result;
}

}  // namespace teamtune
