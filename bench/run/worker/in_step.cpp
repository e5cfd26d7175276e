#include "run/worker/in_step.hpp"

#include <fmt/format.h>

#include "mpi/world.hpp"

namespace teamtune {
namespace {

class TrialInStep final : public Trial {
 public:
  explicit TrialInStep(std::unique_ptr<Trial> local) : local_(std::move(local)) {}

  void poison() override { local_->poison(); }
  bool can_batch() const override { return local_->can_batch(); }
  Settings facts() override { return local_->facts(); }

  double run(std::int64_t launches) override {
    double seconds = 0;
    world().barrier();
    world().together([&] { seconds = local_->run(launches); });
    return world().largest(seconds);
  }

  std::string check() override {
    const std::string fault = local_->check();
    return world().first_text(fault.empty() ? fault : fmt::format("on rank {}: {}", world().rank(), fault));
  }

 private:
  std::unique_ptr<Trial> local_;
};

}  // namespace

std::unique_ptr<Trial> InStep::prepare(const Settings& config) {
  std::unique_ptr<Trial> trial;
  world().together([&] { trial = local_.prepare(config); });
  return std::make_unique<TrialInStep>(std::move(trial));
}

}  // namespace teamtune
