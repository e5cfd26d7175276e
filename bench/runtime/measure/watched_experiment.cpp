#include "runtime/measure/watched_experiment.hpp"

namespace teamtune {

class WatchedExperiment::WatchedTrial final : public Trial {
 public:
  WatchedTrial(std::unique_ptr<Trial> inner, WatchedExperiment& experiment)
      : inner_(std::move(inner)), experiment_(experiment) {}

  void poison() override { watched().poison(); }
  double run(std::int64_t launches) override { return experiment_.sampler_(watched(), launches); }
  std::string check() override { return watched().check(); }
  bool can_batch() const override { return inner_->can_batch(); }
  Settings facts() override { return watched().facts(); }

 private:
  Trial& watched() {
    experiment_.watchdog_.allow(experiment_.timeout_seconds_);
    return *inner_;
  }

  std::unique_ptr<Trial> inner_;
  WatchedExperiment& experiment_;
};

std::unique_ptr<Trial> WatchedExperiment::prepare(const Settings& config) {
  watchdog_.allow(timeout_seconds_);
  return std::make_unique<WatchedTrial>(inner_.prepare(config), *this);
}

}  // namespace teamtune
