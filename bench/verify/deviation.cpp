#include "verify/deviation.hpp"

#include <optional>
#include <set>
#include <teamtune/detail/kernel_spec.hpp>

#include "verify/host_numbers.hpp"

namespace teamtune {
namespace {

using Level = Deviation::Level;

// What a pass over an output's numbers finds.
struct Misses {
  std::int64_t count = 0;
  std::optional<NumberPair> first;
  double largest = 0;
  /// The largest difference among those that pass.
  double noise = 0;
  /// Whether each is the same multiple of what it should be, as when a term is doubled.
  bool are_alike = true;
  /// Some of the different values that they should have.
  std::set<double> values;
  static constexpr std::size_t many = 8;

  // In a regular grid many sums have the same terms, and so the same remainder. Another order may also cancel exactly.
  bool show_a_factor() const { return are_alike && values.size() == many && first->actual != 0; }

  void add(const NumberPair& pair, const detail::Tolerance& tolerance) {
    if (pair.passes(tolerance)) {
      noise = std::max(noise, pair.difference);
      return;
    }
    if (count++ == 0) first = pair;
    largest = std::max(largest, pair.difference);
    are_alike = are_alike && pair.actual * first->expected == first->actual * pair.expected && pair.expected != 0;
    if (are_alike && values.size() < many) values.insert(pair.expected);
  }
};

// This excuses nothing. It only keeps a sound config from being called wrong before other launches have shown more.
bool may_be_remainders(const Misses& misses, const Rounding& rounding, const Standard& standard) {
  if (!standard.may_cancel || misses.show_a_factor()) return false;
  return misses.largest < rounding.remainder ||
         misses.largest <= detail::rounding_factor * std::max(misses.noise, standard.repeat_difference);
}

Deviation judge_numbers(const std::string& label, const Memory& actual, const Memory& expected, Element element,
                        const Standard& standard, const std::string& known_fault) {
  const Rounding rounding = rounding_of(element);
  const double hopeless = std::max({rounding.remainder, rounding.most_relative * standard.typical,
                                    detail::rounding_factor * standard.repeat_difference});
  Misses misses;
  std::int64_t size = 0;
  for_each_pair(element, actual, expected, [&](const NumberPair& pair) {
    ++size;
    misses.add(pair, standard.tolerance);
    return known_fault.empty() || misses.largest <= hopeless;
  });
  if (!misses.first) return {.level = misses.noise > 0 ? Level::rounding : Level::none};
  const NumberPair& first = *misses.first;
  const bool is_doubtful = misses.largest <= hopeless && may_be_remainders(misses, rounding, standard);
  return {.level = is_doubtful ? Level::doubtful : Level::wrong,
          .text = !known_fault.empty()
                      ? known_fault
                      : detail::describe_mismatch(label, misses.count, size, static_cast<std::int64_t>(first.index),
                                                  first.actual, first.expected)};
}

}  // namespace

Rounding rounding_of(Element element) {
  return element == Element::float32 ? Rounding{.relative = 1e-4, .most_relative = 1e-2, .remainder = 4e-4}
                                     : Rounding{.relative = 1e-10, .most_relative = 1e-6, .remainder = 1e-7};
}

Deviation deviation_of(const std::string& label, const Memory& actual, const Memory& expected, Element element,
                       const Standard& standard) {
  // Its padding holds anything.
  if (element == Element::long_double) return judge_numbers(label, actual, expected, element, standard, {});
  const Element as_bits = is_real(element) ? (element == Element::float32 ? Element::int32 : Element::int64) : element;
  const std::string other_bits =
      find_mismatch(label, {.actual = actual, .expected = expected.data, .element = as_bits});
  if (other_bits.empty()) return {};
  if (!is_real(element)) return {.level = Level::wrong, .text = other_bits};

  const std::string fault = find_mismatch(label, {.actual = actual,
                                                  .expected = expected.data,
                                                  .element = element,
                                                  .relative_error = standard.tolerance.relative,
                                                  .absolute_error = standard.tolerance.absolute});
  if (standard.is_bitwise)
    return {.level = Level::wrong, .text = fault.empty() ? "a zero or a NaN in " + label + " has other bits" : fault};
  if (fault.empty()) return {.level = Level::rounding};
  if (!standard.may_cancel) return {.level = Level::wrong, .text = fault};
  return judge_numbers(label, actual, expected, element, standard, fault);
}

}  // namespace teamtune
