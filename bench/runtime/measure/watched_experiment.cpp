#include "runtime/measure/watched_experiment.hpp"

namespace teamtune {
namespace {

class WatchedTrial final : public Trial {
 public:
  WatchedTrial(std::unique_ptr<Trial> inner, const Watch& watch) : inner_(std::move(inner)), watch_(watch) {}

  void poison() override { watched().poison(); }
  double run(std::int64_t launches) override { return watch_.sampler(watched(), launches); }
  std::string check() override { return watched().check(); }
  bool can_batch() const override { return inner_->can_batch(); }
  Settings facts() override { return watched().facts(); }

 private:
  Trial& watched() {
    watch_.watchdog.allow(watch_.timeout_seconds);
    return *inner_;
  }

  std::unique_ptr<Trial> inner_;
  const Watch& watch_;
};

}  // namespace

std::unique_ptr<Trial> WatchedExperiment::prepare(const Settings& config) {
  watch_.watchdog.allow(watch_.timeout_seconds);
  return std::make_unique<WatchedTrial>(inner_.prepare(config), watch_);
}

}  // namespace teamtune
