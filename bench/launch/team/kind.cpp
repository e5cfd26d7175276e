#include <fmt/format.h>

#include <teamtune/detail/team_kind.hpp>

#include "launch/kernel_experiment.hpp"
#include "launch/team/cpp.hpp"
#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"
#include "platform/guard.hpp"

namespace teamtune::detail {
namespace {

class TeamKind final : public Kind {
 public:
  std::string name() const override { return "team"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = policy_axes(); }
  std::vector<Axis> offered(const Backend& backend) const override { return offered_policy_axes(backend); }
  Roles roles(const WorkloadSpec& /*spec*/, const Space& /*space*/, const Backend& backend) const override {
    return team_roles(backend);
  }
  std::string cpp(const WorkloadSpec& spec, const Settings& /*problem*/, const Measurement& finalist) const override {
    return team_statements(spec, finalist);
  }
};

void require_scratch_axis(const Workload& workload, const Launch& launch) {
  const bool asks = launch.parts().scratch_per_team + launch.parts().scratch_per_thread > 0;
  if (asks && find_axis(workload.spec().config_axes, "scratch")->values == std::vector<Value>{"none"})
    throw InputError(
        fmt::format("workload {} asks for scratch; add .scratch() after TEAMTUNE_WORKLOAD", workload.name()));
}

}  // namespace

const Kind& team_kind() {
  static const TeamKind kind;
  return kind;
}

void tune_team(const Setup& setup, const KernelSpec& spec, const LaunchFactory& factory) {
  const LaunchFactory build = [&](const Config& config) {
    Launch launch = guarded(factory)(config);
    require_scratch_axis(*setup.workload, launch);
    return launch;
  };
  tune_kernel(
      setup, spec, [&] { return team_space(setup, build, backend()); },
      [&](const Settings& config, const std::string& label) { return BoundLaunch(build, config, label); });
}

}  // namespace teamtune::detail
