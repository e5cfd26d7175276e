#include "launch/team/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "launch/bounds_axis.hpp"
#include "launch/team/resolve.hpp"
#include "launch/walk.hpp"

namespace teamtune {
namespace {

// On a CPU, a team size that does not divide the thread count leaves threads idle, and may still be what one writes.
std::vector<Value> team_sizes(const Backend& backend) {
  std::vector<Value> sizes{"auto"};
  for (int size = 1; size <= backend.team_threads_max; ++size) {
    if (std::has_single_bit(static_cast<unsigned>(size)) || (backend.is_host() && backend.concurrency % size == 0))
      sizes.emplace_back(size);
  }
  return sizes;
}

// AUTO stands for length 1.
std::vector<Value> vector_lengths(const Backend& backend) {
  std::vector<Value> lengths{"auto"};
  for (int length = 2; length <= backend.vector_length_max; length *= 2) lengths.emplace_back(length);
  return lengths;
}

int outlook_of(const TeamShape& asked, const detail::Teams& teams, double league_size, const Backend& backend) {
  if (asked.is_light && asked.team_size == teams.own.team_size && asked.vector_length == teams.own.vector_length)
    return first_guess;
  // Level 1 is no nearer than the data. A CPU's threads wait for their team, which pays only when teams are few.
  const bool waits_in_vain = backend.is_host() && asked.team_size > 1 && league_size >= backend.concurrency;
  return -(asked.scratch_level == 1 ? 1 : 0) - (waits_in_vain ? 2 : 0);
}

void examine_host_tokens(const Workload& workload, double factor, const Backend& backend, Examined& examined) {
  if (backend.needs_a_spare_token()) {
    // All pools with a token to spare are one launch.
    if (factor > 1) examined.in_effect.set("token_factor", 2);
    return;
  }
  const double least = std::max(1.0, find_axis(workload.spec().config_axes, "token_factor")->values.front().number());
  if (factor <= least) return;
  examined.in_effect.set("token_factor", least);
  examined.ignored = fmt::format("{} gives each thread its own token, so spare ones change nothing", backend.name);
}

}  // namespace

std::vector<Axis> policy_axes() {
  return {{.name = "team_size", .kind = AxisKind::size_or_auto, .values = {"auto"}},
          {.name = "vector_length", .kind = AxisKind::size_or_auto, .values = {"auto"}},
          {.name = "scratch", .kind = AxisKind::choice, .values = {"none"}, .choices = {"none", "level0", "level1"}}};
}

bool tunes_launch_bounds(const WorkloadSpec& spec) {
  const Axis* axis = find_axis(spec.config_axes, "launch_bounds");
  return axis != nullptr && (axis->choices == bounds_axis().choices || axis->values == walk_bounds_values());
}

std::vector<Axis> offered_policy_axes(const Backend& backend) {
  return {{.name = "team_size", .values = team_sizes(backend)},
          {.name = "vector_length", .values = vector_lengths(backend)},
          offered_bounds(backend)};
}

Examined examine_team(const Workload& workload, const Settings& values, const Config& config, const Launch& launch,
                      const Backend& backend) {
  const auto& teams = policy_of<detail::Teams>(launch);
  // A config has only the axes that are read.
  if (teams.forms.has_hint) config.text(form_axis);
  if (teams.forms.has_bounds) config.text("launch_bounds");
  const TeamShape asked = shape_for(values, teams);
  Examined examined{.facts = resolve_teams(asked, launch, config.use(), backend).facts};
  examined.outlook = outlook_of(asked, teams, examined.facts.at("league_size").number(), backend);
  const Value* length = values.find("vector_length");
  if (length == nullptr) return examined;
  examined.in_effect.set("vector_length", backend.is_host() ? "auto" : examined.facts.at("resolved_vector_length"));
  // A factory that reads the team size may treat "auto" as it likes.
  if (!config.use().axes.contains("team_size"))
    examined.in_effect.set("team_size", examined.facts.at("resolved_team_size"));
  if (!backend.heeds_launch_bounds() && config.use().axes.contains("launch_bounds") &&
      tunes_launch_bounds(workload.spec()) && values.at("launch_bounds") != "none") {
    examined.in_effect.set("launch_bounds", "none");
    examined.ignored = fmt::format("{} ignores launch bounds; see launch_bounds=none", backend.name);
  }
  if (!backend.is_host()) return examined;

  if (!config.use().pools.empty())
    examine_host_tokens(workload, values.number_or("token_factor", 1), backend, examined);
  if (*length != "auto")
    examined.ignored = fmt::format("{} ignores vector length; see vector_length=auto", backend.name);
  return examined;
}

Space team_space(const Setup& setup, const LaunchFactory& factory, const Backend& backend) {
  const auto examine = [&](const Settings& values, const Config& config) {
    return examine_team(*setup.workload, values, config, factory(config), backend);
  };
  return build_space(setup, {.own_axes = policy_axes(),
                             .offered = offered_policy_axes(backend),
                             .examine = examine,
                             .reads_what_it_uses = true});
}

Roles team_roles(const Backend& backend) {
  Roles roles{.kind = "team", .spare_axis = "token_factor", .spare_fact = "token_bytes", .spare_name = "Token"};
  roles.spare_caption = "A factor of 1 is one token for each holder that can run at once. More adds spares.";
  roles.grid_title = "Team size and vector length";
  roles.grid.push_back({.axis = "team_size", .title = "Team size (threads)", .labels = {{"auto", "AUTO"}}});
  roles.grid.push_back({.axis = "vector_length", .title = "Vector length (lanes)", .labels = {{"auto", "AUTO"}}});
  roles.grid.push_back(
      {.axis = "scratch",
       .title = "Scratch",
       .labels = {{"none", "No scratch"}, {"level0", "Level 0 scratch"}, {"level1", "Level 1 scratch"}}});
  if (!backend.is_host()) {
    roles.block_axes = {{"team_size", 128}, {"vector_length", 1}};
    roles.fewest_threads = backend.fewest_useful_threads();
  }
  return roles;
}

}  // namespace teamtune
