#include "verify/doubts.hpp"

#include <teamtune/detail/kernel_spec.hpp>

#include "verify/host_numbers.hpp"

namespace teamtune {

void Doubts::update(const Reference::Checked& output, Deviation::Level level) {
  const Standard& standard = output.standard;
  has_doubted_ = has_doubted_ || level == Deviation::Level::doubtful;
  // An output that has the very same bits will hardly come into doubt later.
  const std::size_t small_bytes = level == Deviation::Level::none ? 1U << 16U : 64U << 20U;
  const bool is_small_start = numbers_.empty() && output.saved->reference().bytes <= small_bytes;
  if (!standard.may_cancel || !(has_doubted_ || is_small_start)) return;
  const Element element = output.saved->output().element;
  const Memory actual = output.saved->comparable();
  double noise = standard.repeat_difference;
  for_each_pair(element, actual, output.saved->reference(), [&](const NumberPair& pair) {
    if (pair.passes(standard.tolerance)) noise = std::max(noise, pair.difference);
    return true;
  });
  const double most_relative = rounding_of(element).most_relative;
  for_each_pair(element, actual, output.saved->reference(), [&](const NumberPair& pair) {
    if (pair.index == numbers_.size()) numbers_.emplace_back();
    Number& number = numbers_[pair.index];
    if (std::isfinite(pair.expected)) number.largest = std::max(number.largest, std::abs(pair.expected));
    if (pair.passes(standard.tolerance)) return true;
    // Among many sums some always cancel in part, and are then off by as much as the others.
    const double share =
        pair.difference <= detail::rounding_factor * noise ? most_relative : standard.tolerance.relative;
    number.needed = std::max(number.needed, pair.difference / share);
    number.difference = std::max(number.difference, pair.difference);
    return true;
  });
  noise_ = std::max(noise_, noise);
  open_ = std::ranges::count_if(numbers_, [&](const Number& number) {
    return number.needed > number.largest || number.difference > detail::rounding_factor * noise_;
  });
}

}  // namespace teamtune
