#pragma once

// A launch of an application, as the tuner sees it.

#include <functional>
#include <string>
#include <teamtune/detail/kinds.hpp>
#include <teamtune/detail/site.hpp>

namespace teamtune::detail {

/// A reduction has this fact, as 1.
inline constexpr const char* reduces_fact = "reduces";

/// What the user must promise before a config may win, since a correct kernel can be wrong with it.
enum class Opening : std::uint8_t { none, team_shape, simd };

/// How a config differs from the caller's policy.
struct Departure {
  /// Threads get other items, or take them in another order.
  bool reorders = false;
  /// They do so differently from launch to launch, as the caller's do not.
  bool varies = false;
  bool changes_team = false;
  /// As far as the site itself has not promised it.
  Opening needs = Opening::none;
};

/// A site's policy as its kind sees it.
struct SitePolicy {
  const Kind* kind = nullptr;
  /// Its sizes, and its work tag if it has one.
  Settings problem;
  /// The kind's axes as the caller has them.
  Settings own{};
  /// Narrows the kind's axes and states the default.
  std::function<void(Workload&)> declare = [](Workload&) {};
  std::function<void(const Setup&, const KernelSpec&)> tune;
  std::function<Departure(const Settings&)> departure{};
  /// Launches the items in so many pieces, the last piece first. Empty for a kernel that has no walk.
  std::function<void(int)> launch_backwards{};
};

/// It refers to the caller's arguments.
struct Site : SiteTerms {
  /// As a table spells it.
  std::string label;
  /// Null for an exchange, and for the online tuner.
  const KernelType* kernel = nullptr;
  bool is_instrumented = false;
  bool is_labelled = true;
  bool is_reduction = false;
  SourceLine source;
  /// Without a kind when it is not for the default execution space.
  SitePolicy policy;
  /// Where the caller's policy has its scratch.
  int scratch_level = TeamShape::no_scratch;
  /// Does what Kokkos would have done without us.
  std::function<void()> launch_default;
  std::function<void(const SiteAnswer&)> launch_tuned;
  std::function<Launch(const SiteConfig&)> launch_for;
  /// For an exchange: the machine's facts about MPI. Empty for a kernel.
  Settings world;
  /// For an exchange, too. Nothing tells which of the caller's collectives are reductions.
  bool may_reduce = false;

  SiteConfig default_config() const {
    Settings values;
    for (const Axis& axis : options) values.set(axis.name, axis.values.front());
    return {values, scratch_level};
  }
};

}  // namespace teamtune::detail
