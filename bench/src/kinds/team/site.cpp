#include "kinds/site.hpp"

#include <teamtune/detail/team_kind.hpp>

#include "kinds/size_or_auto.hpp"
#include "kinds/team/resolve.hpp"

namespace teamtune::detail {
namespace {

Value scratch_value(int level) { return level == TeamShape::no_scratch ? "none" : "level" + std::to_string(level); }

Launch launch_of(const TeamSite& team, const Settings& options, int level) {
  if (level != team.own.scratch_level && (!team.may_move_scratch || level == TeamShape::no_scratch))
    throw Skip("the site's scratch stays where its own policy has it, unless it says any_scratch_level()");
  return Launch(team.league, team.kernel({options, level}))
      .scratch_per_team(team.own.scratch_per_team)
      .scratch_per_thread(team.own.scratch_per_thread);
}

void declare_own_policy(const TeamSite& team, Workload& workload) {
  std::vector<Value> levels{scratch_value(team.own.scratch_level)};
  if (team.may_move_scratch) levels.push_back(scratch_value(1 - team.own.scratch_level));
  workload.scratch(levels);
  if (team.own.team_size != TeamShape::automatic) workload.default_launch({{"team_size", team.own.team_size}});
  if (team.own.vector_length != TeamShape::automatic)
    workload.default_launch({{"vector_length", team.own.vector_length}});
}

}  // namespace

std::optional<TeamTuning> team_tuning_for(const Choice& choice, const TeamSite& team, const Settings& options) {
  return if_legal(choice, [&] {
    const TeamShape shape{.team_size = size_or_zero(choice.config, "team_size"),
                          .vector_length = choice.shape.vector_length,
                          .scratch_level = choice.shape.scratch_level};
    const Resolved resolved = resolve(shape, launch_of(team, options, shape.scratch_level), {}, backend());
    // A league that depends on the team size needs a number for AUTO.
    const int team_size =
        team.league.per_thread ? static_cast<int>(resolved.facts.at("resolved_team_size").number()) : shape.team_size;
    return TeamTuning{
        .team_size = team_size, .vector_length = shape.vector_length, .scratch_level = shape.scratch_level};
  });
}

SitePolicy team_site(const Site& site, const TeamSite& team) {
  const auto tune = [&site, team](const Setup& setup, const KernelSpec& spec) {
    tune_team(setup, spec,
              [&](const Config& config) { return launch_of(team, options_in(config, site), config.scratch_level()); });
  };
  const auto shape_for = [team](const Choice& choice, const Settings& options) {
    const auto tuning = team_tuning_for(choice, team, options);
    return tuning ? SiteShape(*tuning) : SiteShape();
  };
  return {.kind = &team_kind(),
          .problem = site_problem({{team.league.per_thread ? "items" : "league", team.league.count}}, team.tag),
          .declare = [team](Workload& workload) { declare_own_policy(team, workload); },
          .tune = tune,
          .shape_for = shape_for};
}

}  // namespace teamtune::detail
