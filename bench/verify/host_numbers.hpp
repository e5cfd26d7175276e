#pragma once

// Real numbers in any memory, to work on in the host's.

#include <algorithm>
#include <cmath>
#include <limits>
#include <teamtune/site.hpp>
#include <vector>

#include "platform/raw_memory.hpp"

namespace teamtune {

template <class Number>
struct Stretch {
  static constexpr std::size_t longest = 1U << 20U;

  Stretch(const Memory& whole, std::size_t first, std::size_t most = longest)
      : numbers(std::min(most, (whole.bytes / sizeof(Number)) - first)),
        home{.data = static_cast<Number*>(whole.data) + first,
             .bytes = numbers.size() * sizeof(Number),
             .on_device = whole.on_device} {
    copy_memory({.data = numbers.data(), .bytes = home.bytes}, home);
  }

  std::vector<Number> numbers;
  Memory home;
};

/// The median size of a sample of the finite numbers; zero when there are none.
inline double median_magnitude(const Memory& memory, Element element, bool counts_zeros) {
  std::vector<double> sizes;
  with_number_type(element, [&]<class Number>(Number /*type*/) {
    constexpr std::size_t stretches = 128;
    constexpr std::size_t length = 256;
    const std::size_t count = memory.bytes / sizeof(Number);
    for (std::size_t first = 0; first < count; first += std::max(length, count / stretches)) {
      const Stretch<Number> stretch(memory, first, length);
      for (const Number number : stretch.numbers) {
        if (counts_zeros ? std::isfinite(number) : std::isnormal(number))
          sizes.push_back(static_cast<double>(std::abs(number)));
      }
    }
  });
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + ((std::ssize(sizes) - (counts_zeros ? 1 : 0)) / 2);
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

/// One number of an output, beside what the caller's launch left there.
struct NumberPair {
  std::size_t index;
  double actual;
  double expected;
  /// Zero for two that are the same, NaNs too, and infinite where just one is finite.
  double difference;

  bool passes(const detail::Tolerance& tolerance) const {
    return difference == 0 ||
           (std::isfinite(difference) && difference <= tolerance.absolute + (tolerance.relative * std::abs(expected)));
  }
};

/// Calls `visit` with each pair, until that returns false.
template <class Visit>
void for_each_pair(Element element, const Memory& actual, const Memory& expected, const Visit& visit) {
  with_number_type(element, [&]<class Number>(Number /*type*/) {
    for (std::size_t first = 0; first < actual.bytes / sizeof(Number); first += Stretch<Number>::longest) {
      const Stretch<Number> ours(actual, first);
      const Stretch<Number> theirs(expected, first);
      for (std::size_t i = 0; i < ours.numbers.size(); ++i) {
        const Number a = ours.numbers[i];
        const Number b = theirs.numbers[i];
        const bool is_same = a == b || (std::isnan(a) && std::isnan(b));
        const double difference = std::isnan(a - b) ? HUGE_VAL : static_cast<double>(std::abs(a - b));
        if (!visit(NumberPair{first + i, static_cast<double>(a), static_cast<double>(b), is_same ? 0 : difference}))
          return;
      }
    }
  });
}

}  // namespace teamtune
