#pragma once

#include <teamtune/detail/site.hpp>

#include "verify/deviation.hpp"
#include "verify/room.hpp"

namespace teamtune {

/// One output of a site, with what it held before the caller's launch and after.
class SavedOutput {
 public:
  /// Saves what the output holds now. Throws NoRoom.
  SavedOutput(detail::SiteOutput output, Room& room);

  const detail::SiteOutput& output() const { return output_; }
  bool has_real_numbers() const { return is_real(output_.element); }

  /// What it holds now is the reference. Throws NoRoom.
  void keep_reference(Room& room);
  bool has_reference() const { return reference_.owner != nullptr; }
  void restore_start() const { copy_memory(output_.memory, start_.memory); }
  void restore_reference() const { copy_memory(output_.memory, reference_.memory); }

  void start_from_reference() const { copy_memory(start_.memory, reference_.memory); }

  /// What it holds now, where that can be compared with the reference.
  Memory comparable() const { return summed(output_.memory, sums_); }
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
  /// After a launch on the spoilt output: whether that has put any number right. The output stays spoilt.
  bool is_overwritten() const;
  /// After such a launch: the numbers that it has put right are spoilt in the start from now on.
  void spoil_start_where_overwritten() const;

 private:
  Memory summed(const Memory& copies, const RawBuffer& sums) const;

  detail::SiteOutput output_;
  SavedCopy start_;
  SavedCopy reference_;
  /// Of a reference on the host, which then need not cross to the GPU for an output that has the same bits.
  std::optional<std::int64_t> reference_checksum_;
  /// For the sums of a ScatterView's copies.
  RawBuffer sums_;
  RawBuffer reference_sums_;
};

}  // namespace teamtune
