#include "verify/saved_output.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "verify/host_numbers.hpp"

namespace teamtune {

SavedOutput::SavedOutput(detail::SiteOutput output, Room& room)
    : output_(std::move(output)), start_(room.take(output_.memory)) {
  if (output_.copies > 1) {
    sums_ = allocate_buffer(output_.memory.bytes / output_.copies, false);
    reference_sums_ = allocate_buffer(sums_.memory.bytes, false);
  }
  copy_memory(start_.memory, output_.memory);
}

// Only a CPU's back end makes copies.
Memory SavedOutput::summed(const Memory& copies, const RawBuffer& sums) const {
  if (output_.copies == 1) return copies;
  with_element_type(output_.element, [&]<class Number>(Number /*type*/) {
    const std::span total(static_cast<Number*>(sums.memory.data), sums.memory.bytes / sizeof(Number));
    const auto* next = static_cast<const Number*>(copies.data);
    std::ranges::fill(total, Number());
    for (std::size_t copy = 0; copy < output_.copies; ++copy) {
      for (Number& sum : total) sum += *next++;
    }
  });
  return sums.memory;
}

void SavedOutput::keep_reference(Room& room) {
  // The start is needed for every config, and so has the first claim to room that has come free.
  if (!start_.is_beside && room.fits_beside(output_.memory)) {
    const SavedCopy far = std::exchange(start_, room.take(output_.memory));
    copy_memory(start_.memory, far.memory);
  }
  reference_ = room.take(output_.memory);
  copy_memory(reference_.memory, output_.memory);
  summed(reference_.memory, reference_sums_);
  if (!reference_.is_beside) reference_checksum_ = checksum(output_.memory);
}

Deviation SavedOutput::deviation(const Standard& standard) const {
  if (reference_checksum_ && checksum(output_.memory) == reference_checksum_) return {};
  return deviation_of(output_.label, comparable(), reference(), output_.element, standard);
}

bool SavedOutput::start_passes(const Standard& standard) const {
  return deviation_of({}, summed(start_.memory, sums_), reference(), output_.element, standard).level <=
         Deviation::Level::rounding;
}

double SavedOutput::largest_difference() const {
  if (output_.element != Element::long_double)
    return teamtune::largest_difference({.actual = comparable(),
                                         .expected = reference().data,
                                         .element = output_.element,
                                         .absolute_error = std::numeric_limits<double>::max()});
  double largest = 0;
  for_each_pair(output_.element, comparable(), reference(), [&](const NumberPair& pair) {
    if (std::isfinite(pair.difference)) largest = std::max(largest, pair.difference);
    return true;
  });
  return largest;
}

double SavedOutput::typical_magnitude() const { return median_magnitude(reference(), output_.element, false); }

void SavedOutput::spoil() const {
  teamtune::spoil({.actual = output_.memory, .expected = start_.memory.data, .element = output_.element});
}

bool SavedOutput::is_overwritten() const {
  return spoil_where_equal({.actual = output_.memory, .expected = start_.memory.data, .element = output_.element}) > 0;
}

void SavedOutput::spoil_start_where_overwritten() const {
  spoil_where_equal({.actual = start_.memory, .expected = output_.memory.data, .element = output_.element});
}

}  // namespace teamtune
