// A TeamPolicy: its team size, vector length and scratch level.

#include <fmt/format.h>

#include <algorithm>

#include "launch/bounds_axis.hpp"
#include "launch/pasting.hpp"
#include "launch/size_or_auto.hpp"
#include "launch/team/cpp.hpp"
#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"
#include "launch/walk.hpp"

namespace teamtune {
namespace {

Value scratch_value(int level) { return level == TeamShape::no_scratch ? "none" : "level" + std::to_string(level); }

Settings threads_of(const TeamShape& shape) {
  const auto size = [](int number) { return number == TeamShape::automatic ? Value("auto") : Value(number); };
  return {{"team_size", size(shape.team_size)}, {"vector_length", size(shape.vector_length)}};
}

class TeamKind final : public PolicyKind {
 public:
  std::string name() const override { return "team"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = policy_axes(); }
  std::vector<Axis> offered(const Backend& backend) const override { return offered_policy_axes(backend); }

  Roles roles(const WorkloadSpec& /*spec*/, const Space& /*space*/, const Backend& backend) const override {
    return team_roles(backend);
  }

  std::string cpp(const WorkloadSpec& spec, const Settings& problem, const Measurement& finalist) const override {
    return team_statements(spec, problem, finalist);
  }

  Space space(const Setup& setup, const LaunchFactory& factory, const Backend& backend) const override {
    const Workload& workload = *setup.workload;
    const bool has_no_levels = find_axis(workload.spec().config_axes, "scratch")->values == std::vector<Value>{"none"};
    const auto build = [&](const Config& config) {
      Launch launch = factory(config);
      if (has_no_levels && asks_for_scratch(launch))
        throw InputError(
            fmt::format("workload {} asks for scratch; add .scratch() after TEAMTUNE_WORKLOAD", workload.name()));
      return launch;
    };
    return team_space(setup, build, backend);
  }

  Resolved resolve(const Settings& config, const Launch& launch, const detail::ConfigUse& use,
                   const Backend& backend) const override {
    const auto& teams = policy_of<detail::Teams>(launch);
    TeamShape asked = shape_for(config, teams);
    if (teams.is_written) asked.team_size = size_or_zero(config, "team_size");
    Resolved resolved = resolve_teams(asked, launch, use, backend);
    if (teams.is_written && asked.team_size == teams.own.team_size && asked.vector_length == teams.own.vector_length &&
        asked.scratch_level == teams.own.scratch_level && !asked.is_light && asked.bounds.threads == 0)
      resolved.shape = {};
    return resolved;
  }

  bool idles_threads(const detail::Shape& shape, const Launch& launch, const Backend& backend) const override {
    const auto* teams = std::get_if<TeamShape>(&shape);
    return teams != nullptr &&
           detail::idles_threads(*teams, policy_of<detail::Teams>(launch), *launch.parts().kernel, backend);
  }

  Settings problem_of(const Launch& launch) const override {
    const auto& teams = policy_of<detail::Teams>(launch);
    return tagged({{teams.league.per_thread ? "items" : "league", teams.league.count}}, teams.tag);
  }

  Settings own_config(const Launch& launch) const override {
    const TeamShape& shape = policy_of<detail::Teams>(launch).own;
    Settings own = threads_of(shape);
    own.set("scratch", scratch_value(shape.scratch_level));
    return own;
  }

  void declare_own(const Launch& launch, Workload& workload) const override {
    const auto& teams = policy_of<detail::Teams>(launch);
    std::vector<Value> levels{scratch_value(teams.own.scratch_level)};
    if (teams.may_move_scratch) levels.push_back(scratch_value(1 - teams.own.scratch_level));
    workload.scratch(levels);
    if (teams.forms.has_hint) workload.option(form_axis, {"policy", "light"});
    if (teams.forms.has_bounds && find_axis(workload.spec().config_axes, "launch_bounds") == nullptr)
      workload.option("launch_bounds", walk_bounds_values());
    for (const auto& [axis, value] : threads_of(teams.own)) {
      if (value.is_number()) workload.default_launch({{axis, value}});
    }
  }

  detail::Departure departure(const Settings& config, const Launch& launch, const Backend& backend) const override {
    const auto& teams = policy_of<detail::Teams>(launch);
    const Settings own = threads_of(teams.own);
    // What AUTO gives follows the registers that the kernel is compiled to.
    const bool is_recompiled =
        has_other_form(config) || (teams.forms.has_bounds && config.text_or("launch_bounds", "none") != "none");
    if (!departs_from(own, config)) return {.reorders = is_recompiled && teams.own.team_size == TeamShape::automatic};
    const bool is_free = is_open(shape_of(config), teams, *launch.parts().kernel, backend);
    return {
        .reorders = true, .changes_team = true, .needs = is_free ? detail::Opening::none : detail::Opening::team_shape};
  }
};

}  // namespace

const Kind& detail::team_kind() {
  static const auto& kind = *new TeamKind;
  return kind;
}

}  // namespace teamtune
