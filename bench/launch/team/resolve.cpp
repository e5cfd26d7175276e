#include "launch/team/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "launch/bounds_axis.hpp"
#include "launch/walk.hpp"
#include "platform/host.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Kokkos keeps level 1 scratch until it is finalised, so no config may crowd out later problems.
constexpr double largest_share_of_memory = 1.0 / 8;

void check_fits(std::string_view what, double bytes, const Backend& backend) {
  static const double host_bytes = available_host_bytes();
  const double limit = largest_share_of_memory * (backend.is_host() ? host_bytes : backend.device_bytes);
  if (bytes > limit)
    throw Skip(fmt::format("{} would take {}, over an eighth of the memory", what, format_bytes(bytes)));
}

int effective_vector_length(const TeamShape& shape, const Backend& backend) {
  if (backend.is_host() || shape.vector_length == TeamShape::automatic) return 1;
  if (shape.vector_length > backend.vector_length_max ||
      !std::has_single_bit(static_cast<unsigned>(shape.vector_length))) {
    throw Skip(fmt::format("{} takes only vector lengths that are powers of two up to {}", backend.name,
                           backend.vector_length_max));
  }
  return shape.vector_length;
}

void check_move(int level, const detail::Teams& teams, const Backend& backend) {
  const int own = teams.own.scratch_level;
  // A kernel that has a level of its own cannot do without scratch.
  if (level != own && (!teams.may_move_scratch || level == TeamShape::no_scratch))
    throw Skip("the site's scratch stays where its own policy has it, unless it says any_scratch_level()");
  if (teams.is_written && level == 1 && own == 0 && !backend.is_host())
    throw Skip("a GPU hands level 1 scratch to the next team without a fence, for which the kernel was not written");
}

void check_level(int level, std::size_t bytes, const detail::Teams& teams, const Backend& backend) {
  // A policy that runs may have more than Kokkos promises.
  const std::size_t in_use = teams.is_written ? teams.own.scratch_at(level, std::max(1, teams.own.team_size)) : 0;
  const std::size_t limit = std::max(backend.scratch_max.at(level), in_use);
  if (bytes > limit) {
    throw Skip(
        fmt::format("a team needs {} bytes of level {} scratch, and {} offers {}", bytes, level, backend.name, limit));
  }
}

// A team's bytes at the config's level, without the fixed ones.
std::size_t checked_scratch(const TeamShape& shape, int team_size, const detail::Teams& teams, const Backend& backend) {
  const std::size_t bytes = shape.scratch_per_team + (team_size * shape.scratch_per_thread);
  for (const int level : {0, 1}) check_level(level, shape.scratch_at(level, team_size), teams, backend);
  if (shape.scratch_level == TeamShape::no_scratch) return 0;
  if (bytes == 0) throw Skip("this form of the kernel uses no scratch");
  return bytes;
}

double teams_with_level_1_scratch(const Resolved& resolved, int league_size, const Backend& backend) {
  if (backend.is_host()) return resolved.residency.threads;
  if (backend.has_scratch_for_every_team()) return league_size;
  return std::min<double>(resolved.residency.teams, league_size);
}

int effective_team_size(const TeamShape& shape, int vector_length, const detail::Kernel& kernel) {
  int most = 0;
  int size = shape.team_size;
  try {
    most = kernel.team_size(detail::Kernel::TeamSize::largest, shape);
    if (size == TeamShape::automatic && most > 0) size = kernel.team_size(detail::Kernel::TeamSize::recommended, shape);
  } catch (const std::exception& error) {
    throw Skip(fmt::format("Kokkos finds no team size for this kernel: {}", trim(error.what())));
  }
  if (most < 1 || size < 1) throw Skip("Kokkos finds no team size for this kernel with this vector length and scratch");
  if (size > most) {
    throw Skip(fmt::format("team size {} is over the {} that Kokkos allows for this kernel{}", size, most,
                           vector_length > 1 ? fmt::format(" at vector length {}", vector_length) : ""));
  }
  return size;
}

int league_size_for(const League& league, int team_size) {
  const std::int64_t teams = league.teams(team_size);
  if (teams < 0 || teams > std::numeric_limits<int>::max())
    throw Skip(fmt::format("a league cannot have {} teams", teams));
  return static_cast<int>(teams);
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
  const auto& wanted = policy_of<detail::Teams>(launch);
  check_move(asked.scratch_level, wanted, backend);
  Resolved resolved{.shape = wanted.own};
  auto& shape = std::get<TeamShape>(resolved.shape);
  shape.team_size = asked.team_size;
  shape.vector_length = asked.vector_length;
  shape.scratch_level = asked.scratch_level;
  shape.bounds = asked.bounds;
  shape.is_light = asked.is_light;

  const int vector_length = effective_vector_length(shape, backend);
  checked_scratch(shape, std::clamp(shape.team_size, 1, backend.team_threads_max), wanted, backend);
  const int team_size = effective_team_size(shape, vector_length, *launch.parts().kernel);
  const auto scratch_bytes = static_cast<double>(checked_scratch(shape, team_size, wanted, backend));
  shape.league_size = league_size_for(wanted.league, team_size);
  // A league that depends on the team size needs a number for AUTO.
  if (wanted.league.per_thread) shape.team_size = team_size;
  resolved.facts = {{"resolved_team_size", team_size},
                    {"resolved_vector_length", vector_length},
                    {"league_size", shape.league_size},
                    {"scratch_bytes", scratch_bytes}};
  if (const std::size_t fixed = shape.fixed_scratch + (team_size * shape.fixed_scratch_per_thread); fixed > 0)
    resolved.facts.set("fixed_scratch_bytes", fixed);

  resolved.residency = residency_of(team_size, vector_length, backend);
  if (shape.scratch_level == 1) {
    const double total = scratch_bytes * teams_with_level_1_scratch(resolved, shape.league_size, backend);
    check_fits("level 1 scratch for all teams", total, backend);
    resolved.facts.set("scratch_total_bytes", total);
  }
  add_token_facts(resolved, use, backend);
  return resolved;
}

}  // namespace teamtune
