#pragma once

// Kokkos's policies as plain data: what the user wrote, and the shape in which it may run instead.

#include <array>
#include <cstddef>
#include <cstdint>
#include <teamtune/detail/bounds.hpp>
#include <type_traits>
#include <variant>

namespace teamtune {

/// The arguments of a TeamPolicy.
struct TeamShape {
  static constexpr int automatic = 0;
  static constexpr int no_scratch = -1;

  int team_size = automatic;
  int vector_length = automatic;
  int scratch_level = no_scratch;
  std::size_t scratch_per_team = 0;
  std::size_t scratch_per_thread = 0;
  /// Gives the same bytes at the other level too.
  bool has_both_levels = false;
  /// More bytes for each team at level 0, whatever `scratch_level` is.
  std::size_t fixed_scratch = 0;
  std::size_t fixed_scratch_per_thread = 0;
  int league_size = 0;
  /// In place of the policy's own, where a site's kernel is compiled for them.
  detail::Bounds bounds{};
  /// With Kokkos's HintLightWeight.
  bool is_light = false;

  /// All that a team of this many threads gets at a level.
  std::size_t scratch_at(int level, int threads) const {
    const bool is_chosen = level == scratch_level || has_both_levels;
    return (is_chosen ? scratch_per_team + (threads * scratch_per_thread) : 0) +
           (level == 0 ? fixed_scratch + (threads * fixed_scratch_per_thread) : 0);
  }
};

/// How many teams to launch.
struct League {
  /// This many teams, whatever their size.
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  League(Integer teams) : count(static_cast<std::int64_t>(teams)) {}

  /// The same league `repeats` times over.
  League times(int repeats) const {
    League league = *this;
    league.copies *= repeats;
    return league;
  }

  std::int64_t teams(int team_size) const {
    return copies * (per_thread ? (count + team_size - 1) / team_size : count);
  }

  std::int64_t count;
  std::int64_t copies = 1;
  bool per_thread = false;
};

/// Enough teams to give each of `items` a thread, numbered league_rank() * team_size() + team_rank().
inline League one_per_thread(std::int64_t items) {
  League league(items);
  league.per_thread = true;
  return league;
}

namespace detail {

/// The launches that a kernel is compiled for, besides its own. Each is one more copy of its code.
struct Forms {
  bool has_walk = false;
  /// Whether a walk may choose its block size.
  bool has_blocks = false;
  bool has_simd = false;
  /// Whether it takes `walk_bounds`, in a walk or as a TeamPolicy.
  bool has_bounds = false;
  /// HintLightWeight, for a functor so large that this makes a difference.
  bool has_hint = false;
  /// A RangePolicy with each schedule, occupancy and pair of `tuned_bounds`.
  bool has_every_range = true;
  /// The user's word that neighbouring items share no memory.
  bool is_simd_safe = false;
  /// Whether a launch on a GPU may keep the host waiting, for its result or for the launch before it.
  bool may_wait = true;
};

/// The teams that the user asks for.
struct Teams {
  League league;
  /// Of scratch at both levels, level 0 counts as fixed.
  TeamShape own{};
  /// Whether `own` is a policy that the user wrote, and so is known to run.
  bool is_written = false;
  bool may_move_scratch = true;
  bool is_any_shape_right = true;
  /// From `tag_of`.
  const char* tag = nullptr;
  Forms forms{};
};

/// Asks Kokkos about one kernel.
class TeamSizes {
 public:
  enum class TeamSize : std::uint8_t { largest, recommended };
  /// For a TeamPolicy with this shape's vector length and scratch.
  virtual int team_size(TeamSize which, const TeamShape& shape) const = 0;

 protected:
  ~TeamSizes() = default;
};

/// What can be chosen about a RangePolicy. Zero leaves a number to Kokkos.
struct RangeShape {
  bool is_dynamic = false;
  int chunk_size = 0;
  int occupancy = 0;
  Bounds bounds{};
};

/// The RangePolicy that the user wrote.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  RangeShape own{};
  int automatic_chunk_size = 1;
  /// From `tag_of`.
  const char* tag = nullptr;
  bool is_reduction = false;
  Forms forms{};
};

inline constexpr int max_rank = 6;
/// A number for each dimension; those past the rank are not used.
using PerDimension = std::array<std::int64_t, max_rank>;

/// On a CPU, Kokkos takes a last tile for the only one when the upper bound is no more than its size, and then runs
/// past that bound. It takes a negative lower bound to get there.
inline bool tile_overruns(std::int64_t tile, std::int64_t lower, std::int64_t upper) {
  return tile > 0 && upper <= tile && tile < upper - lower && (upper - lower) % tile > 1;
}

/// The MDRangePolicy that the user wrote, and what the back end allows its kernel.
struct Box {
  int rank = 0;
  PerDimension lower{};
  PerDimension upper{};
  PerDimension own_tile{};
  PerDimension automatic_tile{};
  /// Whether the first index runs fastest: from tile to tile, and within one.
  bool outer_is_left = false;
  bool inner_is_left = false;
  bool is_reduction = false;
  /// On a GPU, the most threads in a block that the kernel's registers and launch bounds allow.
  int block_threads_max = 0;
  /// Which end of a tile may lie along the last dimension of a GPU's block, which is the shortest.
  bool starts_in_depth = false;
  bool ends_in_depth = true;
  /// From `tag_of`.
  const char* tag = nullptr;
  Forms forms{};

  std::int64_t extent(int dimension) const { return upper[dimension] - lower[dimension]; }
  /// Zeros when the user has left it to Kokkos.
  PerDimension written_tile() const { return own_tile == automatic_tile ? PerDimension() : own_tile; }
};

using OwnPolicy = std::variant<Teams, Span, Box>;

/// A loop of ours over the cells of a RangePolicy or MDRangePolicy, in place of Kokkos's. Cells are numbered along
/// rows.
struct Walk {
  enum class Form : std::uint8_t { flat, rows, simd };

  Form form = Form::flat;
  /// Whether the first index runs along a row.
  bool is_left = false;
  /// The cells that a thread takes at a time, or with `rows` the rows. Zero is an equal share on a CPU.
  int items = 0;
  bool is_dynamic = false;
  int block = 128;
  Bounds bounds{};
  /// It covers only this one of so many equal parts of the cells.
  int part = 0;
  int parts = 1;
};

/// The user's own range with HintLightWeight.
struct Hinted {};

/// The first stands for the user's own policy as it is. A PerDimension is a tile.
using Shape = std::variant<std::monostate, TeamShape, RangeShape, PerDimension, Walk, Hinted>;

}  // namespace detail
}  // namespace teamtune
