#pragma once

// The part of a site that needs no Kokkos to compile.

#include <cstdint>
#include <optional>
#include <string>
#include <teamtune/axis.hpp>
#include <teamtune/detail/memory.hpp>
#include <teamtune/detail/site_key.hpp>
#include <teamtune/detail/site_label.hpp>
#include <teamtune/launch.hpp>
#include <teamtune/site.hpp>
#include <vector>

namespace teamtune::detail {

/// Memory that a site changes.
struct SiteOutput {
  /// What is `found` is a View that the functor can reach. It counts only if a launch changes it.
  enum class Role : std::uint8_t { written, workspace, result, found };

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

/// What a call says of its kernel, besides the policy.
struct SiteTerms {
  std::vector<Axis> options;
  std::vector<SiteOutput> outputs;
  /// Those of the functor, and of any random pool in `writes`.
  std::vector<std::uintptr_t> words;
  std::optional<Tolerance> tolerance;
  Element struct_element = Element::opaque;
};

struct SiteAnswer {
  Shape shape;
  SiteConfig config;
  /// The entry that gave it; null for the caller's own launch.
  const Choice* choice = nullptr;
};

/// One launch in an application. It refers to the caller's arguments, and is all that is compiled for each kernel.
class SiteCall {
 public:
  SiteCall(const std::string& given_label, bool instrumented, bool tunable)
      : label(given_label), is_instrumented(instrumented), is_tunable(tunable) {}

  virtual void add_options(SiteTerms& terms) const = 0;
  virtual void add_memory(SiteTerms& terms, const SiteConfig& config) const = 0;
  /// What Kokkos calls it without a label.
  virtual std::string unlabelled_name() const = 0;
  /// Where the caller's policy has its scratch.
  virtual int scratch_level() const = 0;
  virtual OwnPolicy policy(const SiteConfig& config) const = 0;
  virtual int team_size(Kernel::TeamSize which, const TeamShape& shape, const SiteConfig& config) const = 0;
  /// Does not fence.
  virtual void launch(const std::string& name, const Shape& shape, const SiteConfig& config) const = 0;

  const std::string& label;
  bool is_instrumented;
  /// Whether it is for the default execution space.
  bool is_tunable;
  bool is_reduction = false;
  SourceLine source;
  SiteKey key;

 protected:
  ~SiteCall() = default;
};

/// Has Kokkos tell us of every View from now on, which it cannot once it is initialised. Returns true.
bool track_views();
/// The same, but only under `teamtune tune`.
bool track_views_under_tune();

/// `checking` is under `teamtune tune` too, in the runs that hold a table against the caller's launches.
enum class SiteMode : std::uint8_t { plain, table, tuning, checking };

/// From the environment, at the first call.
SiteMode site_mode();

/// Launches it as the table says. Under `teamtune tune` it is tuned or checked if that is due, and then leaves what one
/// launch of the default leaves.
void launch_site(const SiteCall& call);

}  // namespace teamtune::detail
