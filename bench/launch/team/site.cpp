#include "launch/site.hpp"

#include <teamtune/detail/team_kind.hpp>

#include "launch/size_or_auto.hpp"
#include "launch/team/resolve.hpp"

namespace teamtune::detail {
namespace {

Value scratch_value(int level) { return level == TeamShape::no_scratch ? "none" : "level" + std::to_string(level); }

Launch launch_of(const TeamSite& team, const Settings& options, int level) {
  if (level != team.own.scratch_level && (!team.may_move_scratch || level == TeamShape::no_scratch))
    throw Skip("the site's scratch stays where its own policy has it, unless it says any_scratch_level()");
  if (level == 1 && team.own.scratch_level == 0 && !backend().is_host())
    throw Skip("a GPU hands level 1 scratch to the next team without a fence, for which the kernel was not written");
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

Settings threads_of(const TeamShape& shape) {
  const auto size = [](int number) { return number == TeamShape::automatic ? Value("auto") : Value(number); };
  return {{"team_size", size(shape.team_size)}, {"vector_length", size(shape.vector_length)}};
}

// One where Kokkos cannot say.
int own_team_size(const TeamSite& team, const Settings& options) {
  try {
    const Resolved own = resolve(team.own, launch_of(team, options, team.own.scratch_level), {}, backend());
    return static_cast<int>(own.facts.at("resolved_team_size").number());
  } catch (const Skip&) {
    return 1;
  }
}

// A kernel that has only ever had one thread to a team, or one lane to a thread, may count on that. AUTO gives one
// lane.
Departure team_departure(const TeamSite& team, const Settings& options, const Settings& config) {
  const Settings own = threads_of(team.own);
  if (!departs_from(own, config)) return {};
  const bool is_free = team.own.team_size == TeamShape::automatic &&
                       !departs_from({{"vector_length", own.at("vector_length")}}, config) &&
                       own_team_size(team, options) > 1;
  return {.reorders = true, .changes_team = true, .needs_opening = !is_free && !team.is_any_shape_right};
}

bool idles_threads(const TeamSite& team, const Settings& options, int team_size) {
  if (!backend().is_host()) return false;
  const auto busy = [&](std::int64_t size) {
    const std::int64_t teams = team.league.per_thread ? (team.league.count + size - 1) / size : team.league.count;
    return std::min(teams * team.league.copies, backend().concurrency / size) * size;
  };
  return busy(std::max(1, team_size)) < busy(own_team_size(team, options));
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
  Settings own = threads_of(team.own);
  own.set("scratch", scratch_value(team.own.scratch_level));
  return {.kind = &team_kind(),
          .problem = site_problem({{team.league.per_thread ? "items" : "league", team.league.count}}, team.tag),
          .own = own,
          .declare = [team](Workload& workload) { declare_own_policy(team, workload); },
          .tune = tune,
          .shape_for = shape_for,
          .departure = [&site,
                        team](const Settings& config) { return team_departure(team, site.default_options(), config); },
          .idles_threads =
              [&site, team](const SiteShape& shape) {
                return idles_threads(team, site.default_options(), std::get<TeamTuning>(shape).team_size);
              }};
}

}  // namespace teamtune::detail
