#pragma once

// The part of parallel.hpp that needs no Kokkos to compile.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <teamtune/detail/mdrange_kind.hpp>
#include <teamtune/detail/memory.hpp>
#include <teamtune/detail/range_kind.hpp>
#include <teamtune/launch.hpp>
#include <teamtune/site.hpp>
#include <typeinfo>
#include <variant>
#include <vector>

namespace teamtune::detail {

/// Memory that a site changes.
struct SiteOutput {
  enum class Role : std::uint8_t { written, workspace, result };

  std::string label;
  Memory memory;
  Element element;
  Role role;
};

/// A TeamPolicy's settings, without its scratch sizes and league, which follow each launch's own policy.
struct TeamTuning {
  int team_size;
  int vector_length;
  int scratch_level;
};

/// The first stands for the caller's own policy.
using SiteShape = std::variant<std::monostate, TeamTuning, RangeShape, PerDimension>;

/// A site's policy as its kind sees it.
struct SitePolicy {
  const Kind* kind = nullptr;
  /// Its sizes, and its work tag if it has one.
  Settings problem;
  /// Narrows the kind's axes and states the default.
  std::function<void(Workload&)> declare = [](Workload&) {};
  std::function<void(const Setup&, const KernelSpec&)> tune;
  /// What the choice makes of this policy, where it is legal with these options.
  std::function<SiteShape(const Choice&, const Settings&)> shape_for;
};

/// One launch in an application. It refers to the caller's arguments.
struct Site {
  std::string label;
  const std::type_info* kernel = nullptr;
  /// Without a kind when it is not for the default execution space.
  SitePolicy policy;
  std::vector<Axis> options;
  std::vector<SiteOutput> outputs;
  std::optional<Tolerance> tolerance;
  Element struct_element = Element::opaque;
  /// Where the caller's policy has its scratch.
  int scratch_level = TeamShape::no_scratch;
  std::function<void(const SiteConfig&)> launch_own_policy;
  /// For an exchange: the machine's facts about MPI. Empty for a kernel.
  Settings world;

  Settings default_options() const;
  /// Does what Kokkos would have done without us.
  void launch_default() const { launch_own_policy({default_options(), scratch_level}); }
};

template <class SomeKernel>
using KernelFor = std::function<std::shared_ptr<const SomeKernel>(const SiteConfig&)>;

struct TeamSite {
  /// The caller's policy. Of scratch at both levels, this has level 1.
  TeamShape own;
  League league;
  bool may_move_scratch;
  const char* tag;
  KernelFor<Kernel> kernel;
};

SitePolicy team_site(const Site& site, const TeamSite& team);
SitePolicy range_site(const Site& site, const Span& span, const KernelFor<RangeKernel>& kernel);
SitePolicy mdrange_site(const Site& site, const KernelFor<MDRangeKernel>& kernel);

/// None when the choice has nothing legal for this site.
std::optional<TeamTuning> team_tuning_for(const Choice& choice, const TeamSite& team, const Settings& options);

enum class SiteMode : std::uint8_t { plain, table, tuning };

/// From the environment, at the first call.
SiteMode site_mode();

/// All that the answer for a launch depends on, besides its label.
struct SiteKey {
  const std::type_info* kernel = nullptr;
  PerDimension sizes{};
  /// A hash of scratch sizes and options.
  std::uint64_t details = 0;

  void add(std::uint64_t detail) { details = ((details ^ (details >> 32U)) + detail + 1) * 0x9e3779b97f4a7c15U; }
};

struct SiteAnswer {
  SiteShape shape;
  SiteConfig config;
};

/// Null until this thread has had `answer_site` for a like launch. An answer outlives the launch that asks for it.
const SiteAnswer* recall_site(const std::string& label, const SiteKey& key);
const SiteAnswer& answer_site(const Site& site, const SiteKey& key);

/// Under `teamtune tune`: tunes the site if that is due. Either way it leaves what one launch of the default leaves.
void reach_site(const Site& site);

}  // namespace teamtune::detail
