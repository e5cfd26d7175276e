#pragma once

// The part of parallel.hpp that needs no Kokkos to compile.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <teamtune/detail/hash.hpp>
#include <teamtune/detail/kinds.hpp>
#include <teamtune/detail/memory.hpp>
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
  /// Of a reduction's result: whether it is a least or a greatest value, or else the place of one.
  bool is_extreme = false;
  bool is_location = false;
  /// Of a ScatterView: the memory has so many copies in a row, and only their sum matters.
  std::size_t copies = 1;
  bool is_summed = false;
  /// Whether it follows which thread gets which item, as the state of a random pool does.
  bool is_per_thread = false;
};

/// How a config differs from the caller's policy.
struct Departure {
  /// Threads get other items, or take them in another order.
  bool reorders = false;
  /// They do so differently from launch to launch, as the caller's do not.
  bool varies = false;
  bool changes_team = false;
  /// A correct kernel may be wrong with it, and the site does not say that this one is not.
  bool needs_opening = false;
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
  /// Launches the items in so many pieces, the last piece first. Only where some config `varies`.
  std::function<void(std::int64_t)> launch_backwards{};
};

struct SiteAnswer {
  Shape shape;
  SiteConfig config;
  /// The entry that gave it; null for the caller's own launch.
  const Choice* choice = nullptr;
};

/// One launch in an application. It refers to the caller's arguments.
struct Site {
  /// As a table spells it.
  std::string label;
  /// Of its policy, functor and results.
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
  std::function<void(const SiteAnswer&)> launch_tuned;
  std::function<Launch(const SiteConfig&)> launch_for;
  /// For an exchange: the machine's facts about MPI. Empty for a kernel.
  Settings world;
  /// For an exchange, too. Nothing tells which of the caller's collectives are reductions.
  bool may_reduce = false;

  Settings default_options() const;
  /// Does what Kokkos would have done without us.
  void launch_default() const { launch_own_policy({default_options(), scratch_level}); }
};

/// From the site's `launch_for`. The result refers to the site.
SitePolicy site_policy(const Site& site);

/// Under `teamtune tune`: adds the states of the random pools and ScatterViews that this object holds.
void add_thread_states(std::vector<SiteOutput>& outputs, const void* object, std::size_t bytes);

/// `checking` is under `teamtune tune` too, in the runs that hold a table against the caller's launches.
enum class SiteMode : std::uint8_t { plain, table, tuning, checking };

/// To be called before main, since Views are made long before the first site. Returns true.
bool prepare_for_sites();

/// From the environment, at the first call.
SiteMode site_mode();

/// All that the answer for a launch depends on, besides its label.
struct SiteKey {
  const std::type_info* kernel = nullptr;
  PerDimension sizes{};
  /// A hash of the caller's own shape, scratch sizes and options.
  std::uint64_t details = 0;

  void add(std::uint64_t detail) { sign(details, detail); }
};

/// Null until this thread has had `answer_site` for a like launch. An answer outlives the launch that asks for it.
const SiteAnswer* recall_site(const std::string& label, const SiteKey& key);
const SiteAnswer& answer_site(const std::string& label, const Site& site, const SiteKey& key);

/// Under `teamtune tune`: tunes or checks the site if that is due. Either way it leaves what one launch of the default
/// leaves.
void reach_site(const Site& site);

}  // namespace teamtune::detail
