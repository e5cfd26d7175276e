#include "launch/kernel_experiment.hpp"

#include <fmt/format.h>

#include "platform/clock.hpp"
#include "platform/guard.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {
namespace {

class KernelTrial final : public Trial {
 public:
  KernelTrial(const detail::KernelSpec& spec, std::function<void()> launch, const std::function<void()>& flush)
      : spec_(spec), launch_(std::move(launch)), flush_(flush) {}

  void poison() override {
    for (const detail::OutputCheck& output : spec_.checks) output.poison();
  }

  double run(std::int64_t launches) override {
    return skip_on_exception([&] {
      if (can_batch()) return time(launches) / static_cast<double>(launches);
      double seconds = 0;
      for (std::int64_t i = 0; i < launches; ++i) {
        if (spec_.reset) spec_.reset();
        if (flush_) flush_();
        seconds += time(1);
      }
      return seconds / static_cast<double>(launches);
    });
  }

  std::string check() override {
    for (const detail::OutputCheck& output : spec_.checks) {
      if (std::string fault = output.check(); !fault.empty()) return fault;
    }
    return {};
  }

  bool can_batch() const override { return !spec_.reset && !flush_; }
  Settings facts() override { return spec_.facts; }

 private:
  double time(std::int64_t launches) const {
    kokkos().take_refused_launch();
    fence();
    Stopwatch watch;
    for (std::int64_t i = 0; i < launches; ++i) launch_();
    fence();
    const double seconds = watch.lap();
    // A reduction that never ran would return the sum of the last one that did, and in no time.
    if (const std::string cause = kokkos().take_refused_launch(); !cause.empty())
      throw Skip("the GPU refused a launch: " + cause);
    return seconds;
  }

  const detail::KernelSpec& spec_;
  std::function<void()> launch_;
  const std::function<void()>& flush_;
};

class KernelExperiment final : public Experiment {
 public:
  KernelExperiment(const Setup& setup, const detail::KernelSpec& spec, std::function<Space()> make_space,
                   BindLaunch bind)
      : spec_(spec),
        make_space_(std::move(make_space)),
        bind_(std::move(bind)),
        label_("teamtune::" + setup.workload->name()) {
    if (setup.cold_cache) flush_ = make_cache_flush(setup.host_cache_bytes);
  }

  Space space() override { return make_space_(); }
  std::unique_ptr<Trial> prepare(const Settings& config) override {
    return std::make_unique<KernelTrial>(spec_, bind_(config, label_), flush_);
  }
  Work work() const override { return spec_.work; }

 private:
  const detail::KernelSpec& spec_;
  std::function<Space()> make_space_;
  BindLaunch bind_;
  std::string label_;
  std::function<void()> flush_;
};

}  // namespace

void tune_kernel(const Setup& setup, const detail::KernelSpec& spec, const std::function<Space()>& make_space,
                 const BindLaunch& bind) {
  KernelExperiment experiment(setup, spec, make_space, bind);
  setup.use(experiment, !spec.checks.empty());
}

}  // namespace teamtune
