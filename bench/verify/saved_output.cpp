#include "verify/saved_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "support/text.hpp"
#include "verify/freedom.hpp"
#include "verify/host_numbers.hpp"

namespace teamtune {
namespace {

// Sets each number of `target` to what `change` makes of it and of the one in `other`.
template <class Change>
void change_numbers(Element element, const Memory& target, const Memory& other, const Change& change) {
  with_number_type(element, [&]<class Number>(Number /*type*/) {
    for (std::size_t first = 0; first < target.bytes / sizeof(Number); first += Stretch<Number>::longest) {
      Stretch<Number> ours(target, first);
      std::ranges::transform(ours.numbers, Stretch<Number>(other, first).numbers, ours.numbers.begin(), change);
      ours.write_back();
    }
  });
}

// Finite and of a like size, since the kernel may turn out to read it.
constexpr auto spoilt = [](auto number) { return number + (number / 2) + (number < 0 ? -1 : 1); };

}  // namespace

SavedOutput::SavedOutput(detail::SiteOutput output, bool beside)
    : output_(std::move(output)),
      start_(allocate_buffer(output_.memory.bytes, beside && output_.memory.on_device)),
      reference_(allocate_buffer(output_.memory.bytes, start_.memory.on_device)) {
  if (start_.memory.on_device != output_.memory.on_device) staging_ = allocate_buffer(output_.memory.bytes, false);
  if (output_.copies > 1) {
    staging_ = allocate_buffer(output_.memory.bytes / output_.copies, false);
    reference_sums_ = allocate_buffer(staging_.memory.bytes, false);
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

void SavedOutput::keep_reference() const {
  copy_memory(reference_.memory, output_.memory);
  summed(reference_.memory, reference_sums_);
}

Memory SavedOutput::comparable() const {
  if (staging_.owner == nullptr || output_.copies > 1) return summed(output_.memory, staging_);
  copy_memory(staging_.memory, output_.memory);
  return staging_.memory;
}

Deviation SavedOutput::deviation(const Standard& standard) const {
  return deviation_of(output_.label, comparable(), reference(), output_.element, standard);
}

bool SavedOutput::start_passes(const Standard& standard) const {
  return deviation_of({}, summed(start_.memory, staging_), reference(), output_.element, standard).level <=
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
  change_numbers(output_.element, output_.memory, start_.memory,
                 [](auto /*now*/, auto start) { return spoilt(start); });
}

void SavedOutput::spoil_start_where_overwritten() const {
  change_numbers(output_.element, start_.memory, output_.memory,
                 [](auto start, auto now) { return now == start ? spoilt(start) : start; });
}

std::vector<SavedOutput> save_outputs(const detail::Site& site) {
  double device_bytes = 0;
  double host_bytes = 0;
  for (const detail::SiteOutput& output : site.outputs)
    (output.memory.on_device ? device_bytes : host_bytes) += static_cast<double>(output.memory.bytes);
  // Some memory is left for scratch, and for the other ranks.
  constexpr double usable_share = 0.8;
  // Asking for the free memory takes longer than checking a small launch.
  constexpr double trifle = 1 << 20;
  const bool beside =
      device_bytes < trifle || 2 * device_bytes < usable_share * static_cast<double>(kokkos().gpu_memory().free_bytes);
  const double needed = (2 * host_bytes) + (beside ? 0 : 3 * device_bytes);
  if (const double free = needed < trifle ? HUGE_VAL : available_host_bytes(); needed > usable_share * free) {
    throw Skip(fmt::format("saving what it writes {}takes {} of host memory, and {} is available",
                           beside ? "" : "does not fit on the GPU; it ", format_bytes(needed), format_bytes(free)));
  }
  std::vector<SavedOutput> saved;
  try {
    for (detail::SiteOutput output : site.outputs) {
      output.element = element_in(site, output);
      saved.emplace_back(std::move(output), beside);
    }
  } catch (const std::exception& error) {
    throw Skip(fmt::format("what it writes cannot be saved: {}", trim(error.what())));
  }
  return saved;
}

}  // namespace teamtune
