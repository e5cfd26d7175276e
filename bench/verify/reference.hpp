#pragma once

#include <list>
#include <optional>
#include <string>
#include <teamtune/detail/site.hpp>
#include <vector>

#include "platform/site.hpp"
#include "verify/saved_output.hpp"

namespace teamtune {

/// What the user has said of how outputs are to be compared.
struct Strictness {
  /// The relative and the absolute one, in place of the site's; empty when not given.
  std::vector<double> tolerance;
  bool bitwise;
};

/// What the caller's own policy leaves at a site, as the measure of every config.
class Reference {
 public:
  struct Checked {
    const SavedOutput* saved;
    Standard standard;
  };

  /// Saves the outputs, which the caller's launch is about to change. Throws NoRoom.
  Reference(const detail::Site& site, const Strictness& strictness);
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  /// Puts back exactly what the caller's launch left.
  ~Reference();

  /// Call this once that launch has finished. Of the Views that were only found, those that it has changed are outputs.
  /// Throws NoRoom.
  void keep(const std::function<bool(const Memory&)>& has_changed);
  /// Makes outputs of the found Views that the kernel writes with what they held already, and returns them. It launches
  /// on spoilt data.
  std::vector<Memory> find_rewritten_views();
  /// Puts back a found View that is no output. False if its copy is gone.
  bool restore_input(const Memory& memory) const;
  /// Frees the copies of such Views.
  void drop_inputs();
  /// Launches the caller's policy a few more times, to find how closely it repeats. Returns why it is too erratic to
  /// judge configs by; empty when it is not.
  std::string measure_repeats();
  bool repeats_exactly() const { return repeats_exactly_; }
  /// Whether a config that departs like this may give other bits from launch to launch, where the caller's launch does
  /// not. That is so when the Views follow the order of the items, as with atomics. It launches, and spoils the
  /// outputs.
  bool is_unsteady_with(const detail::Departure& departure);
  /// Whether a launch that did nothing would pass.
  bool changes_nothing() const;
  /// Whether it would fail. To that end it may spoil the start, where the kernel only writes.
  bool make_telling();

  void restore_start() const;
  /// Of the caller's policy, and fenced.
  void launch() const;
  /// The worst of the outputs as they are now.
  Deviation deviation() const;
  /// Equal for outputs with the same bits.
  std::uint64_t fingerprint() const;
  const std::vector<Checked>& checked() const { return checked_; }
  /// The widest tolerance of any output, and how far the caller's own launches differ; none for whole numbers.
  Settings facts() const;

 private:
  void keep(SavedOutput& saved);

  bool follows_order() const;

  const detail::Site& site_;
  std::optional<detail::Tolerance> tolerance_;
  bool is_bitwise_;
  Room room_;
  std::list<SavedOutput> saved_;
  std::vector<Checked> checked_;

  bool repeats_exactly_ = true;
  std::optional<bool> follows_order_;
};

}  // namespace teamtune
