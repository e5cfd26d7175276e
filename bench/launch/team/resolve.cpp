#include "launch/team/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "launch/bounds_axis.hpp"
#include "launch/walk.hpp"
#include "platform/host.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

void check_fits(std::string_view what, double bytes, const Backend& backend) {
  static const double host_bytes = available_host_bytes();
  const double limit = detail::largest_share_of_memory * (backend.is_host() ? host_bytes : backend.device_bytes);
  if (bytes > limit)
    throw Skip(fmt::format("{} would take {}, over an eighth of the memory", what, format_bytes(bytes)));
}

void add_token_facts(Resolved& resolved, const detail::ConfigUse& use, const Backend& backend) {
  if (use.pools.empty()) return;
  double count = 0;
  double bytes = 0;
  for (const detail::PoolRequest& pool : use.pools) {
    if (pool.factor < 1) throw Skip("a pool with fewer tokens than holders can run dry, which aborts or hangs");
    // A GPU pool also keeps a lock word for each token.
    const std::size_t token_bytes = pool.bytes_per_token + (backend.is_host() ? 0 : sizeof(std::uint32_t));
    const double size = pool.size(resolved.residency);
    count += size;
    bytes += size * static_cast<double>(token_bytes);
  }
  check_fits("the token pool", bytes, backend);
  resolved.facts.update({{"tokens", count}, {"token_bytes", bytes}});
}

}  // namespace

TeamShape shape_of(const Settings& config) {
  const auto size = [&](const char* axis) {
    return static_cast<int>(
        std::clamp<double>(config.number_or(axis, TeamShape::automatic), 0, std::numeric_limits<int>::max()));
  };
  TeamShape shape{.team_size = size("team_size"), .vector_length = size("vector_length")};
  const std::string scratch = config.text_or("scratch", "none");
  if (scratch == "level0") shape.scratch_level = 0;
  if (scratch == "level1") shape.scratch_level = 1;
  return shape;
}

TeamShape shape_for(const Settings& config, const detail::Teams& teams) {
  TeamShape shape = shape_of(config);
  shape.is_light = teams.forms.has_hint && has_other_form(config);
  if (teams.forms.has_bounds) shape.bounds = walk_bounds_of(config);
  if (shape.bounds.threads > 0 && teams.forms.has_hint && !shape.is_light)
    throw Skip("these launch bounds are compiled only with launch_form=light");
  return shape;
}

detail::Residency residency_of(double team_size, double vector_length, const Backend& backend) {
  const double threads = backend.concurrency / vector_length;
  // On a CPU a token is the thread's own rank, as long as the pool has one for every thread.
  return {.threads = threads, .teams = backend.is_host() ? threads : std::ceil(threads / team_size)};
}

Resolved resolve_teams(const TeamShape& asked, const Launch& launch, const detail::ConfigUse& use,
                       const Backend& backend) {
  const detail::LegalTeams legal =
      legal_teams(asked, policy_of<detail::Teams>(launch), *launch.parts().kernel, backend);
  const auto& [shape, team_size, vector_length, scratch_bytes] = legal;
  Resolved resolved{.shape = shape};
  resolved.facts = {{"resolved_team_size", team_size},
                    {"resolved_vector_length", vector_length},
                    {"league_size", shape.league_size},
                    {"scratch_bytes", scratch_bytes}};
  if (const std::size_t fixed = shape.fixed_scratch + (team_size * shape.fixed_scratch_per_thread); fixed > 0)
    resolved.facts.set("fixed_scratch_bytes", fixed);

  resolved.residency = residency_of(team_size, vector_length, backend);
  if (shape.scratch_level == 1) {
    const double total = legal.level_1_bytes(backend);
    check_fits("level 1 scratch for all teams", total, backend);
    resolved.facts.set("scratch_total_bytes", total);
  }
  add_token_facts(resolved, use, backend);
  return resolved;
}

}  // namespace teamtune
