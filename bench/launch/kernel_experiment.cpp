#include "launch/kernel_experiment.hpp"

#include "launch/launch_timer.hpp"
#include "platform/guard.hpp"
#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

class KernelTrial final : public Trial {
 public:
  KernelTrial(const detail::KernelSpec& spec, Bound bound, const std::function<void()>& flush)
      : spec_(spec),
        timer_(std::move(bound.launch), bound.only_queues ? DeviceClock::of_this_thread(backend().name) : nullptr),
        flush_(flush),
        runs_host_code_(bound.runs_host_code) {}

  void poison() override {
    for (const detail::OutputCheck& output : spec_.checks) output.poison();
  }

  double run(std::int64_t launches) override {
    return skip_on_exception([&] {
      if (can_batch()) return timer_.seconds_each(launches);
      double seconds = 0;
      for (std::int64_t i = 0; i < launches; ++i) {
        if (spec_.reset) spec_.reset();
        if (flush_) flush_();
        seconds += timer_.seconds_each(1);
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
  double lone_launch_error() const override { return timer_.is_on_device() ? device_clock_error : lone_launch_seconds; }
  bool runs_host_code() const override { return runs_host_code_; }

  Settings facts() override {
    Settings facts = spec_.facts;
    if (timer_.is_on_device()) facts.set(clock_fact, device_clock);
    return facts;
  }

 private:
  const detail::KernelSpec& spec_;
  LaunchTimer timer_;
  const std::function<void()>& flush_;
  bool runs_host_code_;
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
