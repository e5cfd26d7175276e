#pragma once

// Which shapes suit a TeamPolicy. Tuning, tables and standalone exports all ask here.
// An export has a copy, so this is C++17 and needs no library.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <teamtune/detail/backend.hpp>
#include <teamtune/detail/shapes.hpp>

#include "launch/refuse.hpp"

namespace teamtune::detail {

/// Kokkos keeps level 1 scratch until it is finalised, so no config may crowd out later problems.
inline constexpr double largest_share_of_memory = 1.0 / 8;

/// A shape that Kokkos takes, and what AUTO means in it.
struct LegalTeams {
  TeamShape shape;
  int team_size;
  int vector_length;
  /// A team's bytes at the shape's level, without the fixed ones.
  std::size_t scratch_bytes;

  /// For all the teams that have some at once.
  double level_1_bytes(const Backend& backend) const {
    const double threads = static_cast<double>(backend.concurrency) / vector_length;
    double teams = backend.is_host() ? threads : shape.league_size;
    if (!backend.is_host() && !backend.has_scratch_for_every_team())
      teams = std::min(teams, std::ceil(threads / team_size));
    return shape.scratch_level == 1 ? static_cast<double>(scratch_bytes) * teams : 0;
  }
};

TEAMTUNE_RARE inline int effective_vector_length(int asked, const Backend& backend) {
  if (backend.is_host() || asked == TeamShape::automatic) return 1;
  if (asked > backend.vector_length_max || (asked & (asked - 1)) != 0)
    refuse("%s takes only vector lengths that are powers of two up to %d", backend.name.c_str(),
           backend.vector_length_max);
  return asked;
}

TEAMTUNE_RARE inline void check_move(int level, const Teams& teams, const Backend& backend) {
  const int own = teams.own.scratch_level;
  // A kernel that has a level of its own cannot do without scratch.
  if (level != own && (!teams.may_move_scratch || level == TeamShape::no_scratch))
    refuse("the site's scratch stays where its own policy has it, unless it says any_scratch_level()");
  if (teams.is_written && level == 1 && own == 0 && !backend.is_host())
    refuse("a GPU hands level 1 scratch to the next team without a fence, for which the kernel was not written");
}

TEAMTUNE_RARE inline std::size_t checked_scratch(const TeamShape& shape, int team_size, const Teams& teams,
                                                 const Backend& backend) {
  for (int level = 0; level < 2; ++level) {
    // A policy that runs may have more than Kokkos promises.
    const std::size_t in_use = teams.is_written ? teams.own.scratch_at(level, std::max(1, teams.own.team_size)) : 0;
    const std::size_t limit = std::max(backend.scratch_max[level], in_use);
    if (const std::size_t bytes = shape.scratch_at(level, team_size); bytes > limit)
      refuse("a team needs %zu bytes of level %d scratch, and %s offers %zu", bytes, level, backend.name.c_str(),
             limit);
  }
  if (shape.scratch_level == TeamShape::no_scratch) return 0;
  const std::size_t bytes = shape.scratch_per_team + (team_size * shape.scratch_per_thread);
  if (bytes == 0) refuse("this form of the kernel uses no scratch");
  return bytes;
}

TEAMTUNE_RARE inline int effective_team_size(const TeamShape& shape, int vector_length, const TeamSizes& kernel) {
  int most = 0;
  int size = shape.team_size;
  try {
    most = kernel.team_size(TeamSizes::TeamSize::largest, shape);
    if (size == TeamShape::automatic && most > 0) size = kernel.team_size(TeamSizes::TeamSize::recommended, shape);
  } catch (const std::exception& error) {
    refuse("Kokkos finds no team size for this kernel: %.*s", static_cast<int>(std::strcspn(error.what(), "\n")),
           error.what());
  }
  if (most < 1 || size < 1) refuse("Kokkos finds no team size for this kernel with this vector length and scratch");
  if (size <= most) return size;
  if (vector_length == 1) refuse("team size %d is over the %d that Kokkos allows for this kernel", size, most);
  refuse("team size %d is over the %d that Kokkos allows for this kernel at vector length %d", size, most,
         vector_length);
}

/// Asks Kokkos about a team size, vector length, scratch level, launch bounds and hint. Throws Skip.
TEAMTUNE_RARE inline LegalTeams legal_teams(const TeamShape& asked, const Teams& teams, const TeamSizes& kernel,
                                            const Backend& backend) {
  check_move(asked.scratch_level, teams, backend);
  TeamShape shape = teams.own;
  shape.team_size = asked.team_size;
  shape.vector_length = asked.vector_length;
  shape.scratch_level = asked.scratch_level;
  shape.bounds = asked.bounds;
  shape.is_light = asked.is_light;

  const int vector_length = effective_vector_length(shape.vector_length, backend);
  checked_scratch(shape, std::clamp(shape.team_size, 1, backend.team_threads_max), teams, backend);
  const int team_size = effective_team_size(shape, vector_length, kernel);
  const std::size_t scratch_bytes = checked_scratch(shape, team_size, teams, backend);
  const std::int64_t league = teams.league.teams(team_size);
  if (league < 0 || league > std::numeric_limits<int>::max())
    refuse("a league cannot have %lld teams", static_cast<long long>(league));
  shape.league_size = static_cast<int>(league);
  // A league that depends on the team size needs a number for AUTO.
  if (teams.league.per_thread) shape.team_size = team_size;
  return {shape, team_size, vector_length, scratch_bytes};
}

/// One where Kokkos cannot say.
TEAMTUNE_RARE inline int own_team_size(const Teams& teams, const TeamSizes& kernel, const Backend& backend) {
  try {
    return legal_teams(teams.own, teams, kernel, backend).team_size;
  } catch (const Skip&) {
    return 1;
  }
}

TEAMTUNE_RARE inline bool has_same_threads(const TeamShape& a, const TeamShape& b) {
  return a.team_size == b.team_size && a.vector_length == b.vector_length;
}

/// Whether the kernel may get these threads. One that has only ever had one thread to a team, or one lane to a thread,
/// may count on that. AUTO gives one lane.
TEAMTUNE_RARE inline bool is_open(const TeamShape& asked, const Teams& teams, const TeamSizes& kernel,
                                  const Backend& backend) {
  return has_same_threads(asked, teams.own) || teams.is_any_shape_right ||
         (teams.own.team_size == TeamShape::automatic && asked.vector_length == teams.own.vector_length &&
          own_team_size(teams, kernel, backend) > 1);
}

/// Whether the shape leaves a CPU's threads without work that the user's own policy gives some.
TEAMTUNE_RARE inline bool idles_threads(const TeamShape& shape, const Teams& teams, const TeamSizes& kernel,
                                        const Backend& backend) {
  const auto busy = [&](int size) {
    return std::min<std::int64_t>(teams.league.teams(size), backend.concurrency / size) * size;
  };
  return backend.is_host() && busy(std::max(1, shape.team_size)) < busy(own_team_size(teams, kernel, backend));
}

}  // namespace teamtune::detail
