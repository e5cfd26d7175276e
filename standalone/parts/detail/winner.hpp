#pragma once

// An entry of a table, as an export has it.

#include <teamtune/detail/shapes.hpp>
#include <teamtune/detail/site_config.hpp>

#include "table/entry_rule.hpp"

namespace teamtune::detail {

/// What every compiler knows alike of a kernel as it compiles it. Its name is known only when it runs.
struct Likeness {
  static constexpr int teams = -1;
  static constexpr int range = 0;

  /// One of those two, or the rank of an MDRangePolicy.
  int policy = range;
  bool is_reduction = false;
  std::size_t functor_bytes = 0;

  constexpr bool operator==(const Likeness& other) const {
    return policy == other.policy && is_reduction == other.is_reduction && functor_bytes == other.functor_bytes;
  }
};

/// A Shape that is quicker to compile. In a winner's, a zero in the tile is for Kokkos's own size, and the walk
/// `is_left` in the policy's own order.
struct Wish {
  enum class Kind : std::uint8_t { own, teams, range, tile, walk, hinted };

  constexpr Wish() = default;
  constexpr Wish(const TeamShape& shape) : kind(Kind::teams), teams(shape) {}
  constexpr Wish(const RangeShape& shape) : kind(Kind::range), range(shape) {}
  constexpr Wish(const PerDimension& shape) : kind(Kind::tile), tile(shape) {}
  constexpr Wish(const Walk& shape) : kind(Kind::walk), walk(shape) {}
  constexpr Wish(Hinted /*shape*/) : kind(Kind::hinted) {}

  Kind kind = Kind::own;
  TeamShape teams{};
  RangeShape range{};
  PerDimension tile{};
  Walk walk{};
  Hinted hinted{};
};

template <class Part>
const Part* shape_as(const Wish& wish) {
  if constexpr (std::is_same_v<Part, TeamShape>) return wish.kind == Wish::Kind::teams ? &wish.teams : nullptr;
  if constexpr (std::is_same_v<Part, RangeShape>) return wish.kind == Wish::Kind::range ? &wish.range : nullptr;
  if constexpr (std::is_same_v<Part, PerDimension>) return wish.kind == Wish::Kind::tile ? &wish.tile : nullptr;
  if constexpr (std::is_same_v<Part, Walk>) return wish.kind == Wish::Kind::walk ? &wish.walk : nullptr;
  if constexpr (std::is_same_v<Part, Hinted>) return wish.kind == Wish::Kind::hinted ? &wish.hinted : nullptr;
}

constexpr TeamShape teams_of(int team_size, int vector_length, int scratch_level, Bounds bounds, bool is_light) {
  TeamShape shape{team_size, vector_length, scratch_level};
  shape.bounds = bounds;
  shape.is_light = is_light;
  return shape;
}

struct TunedKernel {
  /// Null only in the item that ends the winners.
  const char* label = nullptr;
  /// Null for one that has a label. Else the label is the name that teamtune gave it, and this is its function or class
  /// as a mangled name has it.
  const char* unlabelled = nullptr;
  /// From `name_of` and `family_of`.
  std::uint64_t name = 0;
  std::uint64_t family = 0;
  Likeness likeness{};
};

struct TunedDevice {
  const char* backend = "";
  bool is_gpu = false;
  const char* name = "";
  int threads = 0;
  /// As in `Origin`.
  double demerit = 0;
};

/// What else an entry holds only with.
enum Condition : unsigned {
  always = 0,
  /// Its size counts the items of `one_per_thread`.
  counts_items = 1,
  says_made_of = 2,
  at_own_size = 4,
};

/// Sizes as the rule for entries reads a problem. Each axis is known by its place.
struct SizedProblem {
  struct Size {
    double value;
    static bool is_number() { return true; }
    double number() const { return value; }
    bool operator==(const Size& other) const { return value == other.value; }
    bool operator<(const Size& other) const { return value < other.value; }
  };
  struct Axis {
    int first;
    Size second;
  };

  constexpr SizedProblem() = default;
  constexpr SizedProblem(const PerDimension& sizes, int rank) : count(rank < 1 ? 1 : rank) {
    for (int i = 0; i < count; ++i) axes[i] = {i, {static_cast<double>(sizes[i])}};
  }

  const Axis* begin() const { return axes.data(); }
  const Axis* end() const { return axes.data() + count; }
  int size() const { return count; }
  const Size* find(int axis) const { return &axes[axis].second; }

  std::array<Axis, max_rank> axes{};
  int count = 0;
};

struct Winner {
  TunedKernel kernel{};
  TunedDevice device{};
  SizedProblem problem{};
  /// The policy that it was tuned against.
  Wish own{};
  Wish best{};
  unsigned conditions = always;
  Terms options{};
  /// On the first of many that have the same kernel and device, and count the same: a tree of them all.
  const teamtune_entry_rule::Node* tree = nullptr;
  int tree_size = 0;
};

}  // namespace teamtune::detail
