#pragma once

#include <string>
#include <teamtune/detail/site.hpp>
#include <vector>

#include "verify/deviation.hpp"

namespace teamtune {

/// One output of a site, with what it held before the caller's launch and after.
class SavedOutput {
 public:
  /// Saves what the output holds now. `beside` keeps the copies in its own memory space, and not on the host.
  SavedOutput(detail::SiteOutput output, bool beside);

  const detail::SiteOutput& output() const { return output_; }
  bool has_real_numbers() const { return is_real(output_.element); }

  /// What it holds now is the reference.
  void keep_reference() const;
  void restore_start() const { copy_memory(output_.memory, start_.memory); }
  void restore_reference() const { copy_memory(output_.memory, reference_.memory); }

  /// What it holds now, where that can be compared with the reference.
  Memory comparable() const;
  const Memory& reference() const { return output_.copies > 1 ? reference_sums_.memory : reference_.memory; }
  Deviation deviation(const Standard& standard) const;
  /// Whether a launch that did nothing would pass.
  bool start_passes(const Standard& standard) const;

  // These need real numbers.

  double largest_difference() const;
  /// The median size of the reference's numbers, zeros aside.
  double typical_magnitude() const;
  /// Changes every number in the output.
  void spoil() const;
  /// After a launch on the spoilt output: the numbers that it has put right are spoilt in the start from now on.
  void spoil_start_where_overwritten() const;

 private:
  Memory summed(const Memory& copies, const RawBuffer& sums) const;

  detail::SiteOutput output_;
  RawBuffer start_;
  RawBuffer reference_;
  /// For an output on a device that is saved on the host, and for the sums of a ScatterView's copies.
  RawBuffer staging_;
  RawBuffer reference_sums_;
};

/// Saves all of a site's outputs: beside them if that fits, or else on the host. Throws Skip when neither does.
std::vector<SavedOutput> save_outputs(const detail::Site& site);

}  // namespace teamtune
