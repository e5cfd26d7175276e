#include <fmt/format.h>

#include <chrono>
#include <teamtune/detail/team_spec.hpp>
#include <teamtune/text.hpp>

#include "kinds/guard.hpp"
#include "kinds/team/resolve.hpp"
#include "kinds/team/space.hpp"
#include "platform/host.hpp"

namespace teamtune::detail {
namespace {

class TeamTrial final : public Trial {
 public:
  TeamTrial(const TeamSpec& spec, BoundLaunch launch, const std::function<void()>& flush)
      : spec_(spec), launch_(std::move(launch)), flush_(flush) {}

  void poison() override {
    for (const OutputCheck& output : spec_.checks) output.poison();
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
    for (const OutputCheck& output : spec_.checks) {
      if (std::string fault = output.check(); !fault.empty()) return fault;
    }
    return {};
  }

  bool can_batch() const override { return !spec_.reset && !flush_; }

 private:
  double time(std::int64_t launches) const {
    fence();
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < launches; ++i) launch_();
    fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const TeamSpec& spec_;
  BoundLaunch launch_;
  const std::function<void()>& flush_;
};

class TeamExperiment final : public Experiment {
 public:
  TeamExperiment(const Setup& setup, const TeamSpec& spec)
      : setup_(setup), spec_(spec), factory_(guarded(spec.factory)) {
    if (setup.cold_cache) flush_ = make_cache_flush(host_cache_bytes());
  }

  Space space() override {
    return build_space(setup_, backend(), [&](const Settings& values, const Config& config) {
      const Launch launch = factory_(config);
      const bool asks = launch.parts().scratch_per_team + launch.parts().scratch_per_thread > 0;
      if (asks && find_axis(setup_.workload->spec().config_axes, "scratch")->values == std::vector<Value>{"none"}) {
        throw InputError(fmt::format("workload {} asks for scratch; add .scratch() after TEAMTUNE_WORKLOAD",
                                     setup_.workload->name()));
      }
      return resolve(shape_of(values), launch, config.use(), backend()).facts;
    });
  }

  std::unique_ptr<Trial> prepare(const Settings& config) override {
    return std::make_unique<TeamTrial>(spec_, BoundLaunch(factory_, config, "teamtune::" + setup_.workload->name()),
                                       flush_);
  }

  Work work() const override { return spec_.work; }

 private:
  const Setup& setup_;
  const TeamSpec& spec_;
  LaunchFactory factory_;
  std::function<void()> flush_;
};

}  // namespace

std::string describe_mismatch(const std::string& label, std::int64_t count, std::int64_t size, std::int64_t first,
                              double actual, double expected) {
  return fmt::format("{} of {} values in {} are wrong; the first, at offset {}, is {} and should be {}", count, size,
                     label.empty() ? "the output" : label, first, actual, expected);
}

void tune_team(const Setup& setup, const TeamSpec& spec) {
  TeamExperiment experiment(setup, spec);
  setup.use(experiment, !spec.checks.empty());
}

}  // namespace teamtune::detail
