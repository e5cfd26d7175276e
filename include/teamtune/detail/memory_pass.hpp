#pragma once

// The one kernel by which teamtune compares, spoils and sums up memory. Every source file with a site compiles it.

#include <cmath>
#include <cstring>
#include <teamtune/detail/memory.hpp>
#include <teamtune/random.hpp>

namespace teamtune::detail {

/// Each thread takes some elements, and joins its result into one of `slots`.
struct MemoryPass {
  static constexpr int slot_count = 32;

  Compared compared;
  Pass pass;
  /// Of the output. For a checksum, the aligned words that it touches.
  std::int64_t elements;
  std::int64_t threads;
  std::int64_t* slots;

  KOKKOS_FUNCTION static bool finds_largest(Pass pass) {
    return pass == Pass::first_wrong || pass == Pass::largest_allowed;
  }
  KOKKOS_FUNCTION static std::int64_t nothing(Pass pass) { return finds_largest(pass) ? INT64_MIN : 0; }

  // These test the bits, because the program may be compiled with -ffast-math, which assumes there is no NaN.
  static constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52U;
  KOKKOS_FUNCTION static std::uint64_t bits_of(double value) {
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
  KOKKOS_FUNCTION static bool is_finite(double value) { return (bits_of(value) & infinity_bits) != infinity_bits; }
  KOKKOS_FUNCTION static bool is_nan(double value) { return bits_of(value) << 1U > infinity_bits << 1U; }
  KOKKOS_FUNCTION static double magnitude(double value) { return value < 0 ? -value : value; }

  template <class Scalar>
  KOKKOS_FUNCTION bool is_wrong(Scalar actual, Scalar expected, [[maybe_unused]] std::int64_t i) const {
    if constexpr (std::is_integral_v<Scalar>) {
      return actual != expected;
    } else {
      if (is_nan(expected)) return !is_nan(actual);
      if (!is_finite(actual) || !is_finite(expected)) {
        // Two long doubles may differ beyond the range of a double.
        return bits_of(actual) != bits_of(expected) ||
               (sizeof(Scalar) > sizeof(double) && actual != expected &&
                magnitude(static_cast<double>(actual / expected) - 1) > compared.relative_error);
      }
      return magnitude(static_cast<double>(actual) - static_cast<double>(expected)) >
             (compared.errors != nullptr ? compared.errors[i]
                                         : compared.absolute_error + (compared.relative_error * magnitude(expected)));
    }
  }

  template <class Scalar>
  KOKKOS_FUNCTION std::int64_t over(std::int64_t first, std::int64_t end, std::int64_t step) const {
    auto* const actual = static_cast<Scalar*>(compared.actual.data);
    const auto* const expected = static_cast<const Scalar*>(compared.expected);
    std::int64_t value = nothing(pass);
    for (std::int64_t i = first; i < end; i += step) {
      const Scalar right = expected[i];
      if (pass == Pass::count_wrong) {
        value += is_wrong(actual[i], right, i) ? 1 : 0;
      } else if (finds_largest(pass)) {
        if (is_wrong(actual[i], right, i) != (pass == Pass::first_wrong)) continue;
        const double difference = magnitude(static_cast<double>(actual[i]) - static_cast<double>(right));
        const std::int64_t found =
            pass == Pass::first_wrong ? -i : static_cast<std::int64_t>(is_finite(difference) ? bits_of(difference) : 0);
        if (found > value) value = found;
      } else if constexpr (std::is_integral_v<Scalar>) {
        actual[i] = static_cast<Scalar>(right ^ Scalar(0x55));
      } else if (pass == Pass::poison) {
        actual[i] = is_nan(right) ? Scalar(1) : static_cast<Scalar>(NAN);
      } else if (pass == Pass::spoil || actual[i] == right) {
        actual[i] = right + (right / 2) + (right < 0 ? -1 : 1);
        ++value;
      }
    }
    return value;
  }

  KOKKOS_FUNCTION static std::uint64_t mixed(std::uint64_t word, std::int64_t i) {
    return mix_bits(word ^ (static_cast<std::uint64_t>(i) * 0xd6e8feb86659fd93U));
  }

  /// The bytes of a word that hangs over either end are taken one by one.
  KOKKOS_FUNCTION std::int64_t checksum(std::int64_t first, std::int64_t end, std::int64_t step) const {
    const auto begin = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(compared.actual.data) % 8);
    const std::int64_t stop = begin + static_cast<std::int64_t>(compared.actual.bytes);
    const auto* const bytes = static_cast<const unsigned char*>(compared.actual.data) - begin;
    const auto partial = [=](std::int64_t i) {
      std::uint64_t word = 0;
      for (std::int64_t at = i == 0 ? begin : 8 * i; at < smaller((8 * i) + 8, stop); ++at)
        word = (word << 8U) | bytes[at];
      return mixed(word, i);
    };
    std::uint64_t sum = 0;
    std::int64_t i = first;
    if (i == 0 && i < end) {
      sum = partial(0);
      i += step;
    }
    for (const std::int64_t whole = smaller(end, stop / 8); i < whole; i += step)
      sum += mixed(reinterpret_cast<const std::uint64_t*>(bytes)[i], i);
    return static_cast<std::int64_t>(i < end ? sum + partial(i) : sum);
  }

  KOKKOS_FUNCTION std::int64_t result_of(std::int64_t first, std::int64_t end, std::int64_t step) const {
    if (pass == Pass::checksum) return checksum(first, end, step);
    const Element element = compared.element;
    if (element == Element::float64) return over<double>(first, end, step);
    if (element == Element::float32) return over<float>(first, end, step);
    if (element == Element::int64 || element == Element::uint64) return over<std::uint64_t>(first, end, step);
    if (element == Element::int32 || element == Element::uint32) return over<std::uint32_t>(first, end, step);
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
    if (element == Element::long_double) return over<long double>(first, end, step);
#endif
    return over<unsigned char>(first, end, step);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t share = (elements + threads - 1) / threads;
    const std::int64_t value = on_gpu ? result_of(thread, elements, threads)
                                      : result_of(thread * share, smaller(elements, (thread + 1) * share), 1);
    std::int64_t* const slot = slots + (thread % slot_count);
    if (value == nothing(pass)) return;
    if (finds_largest(pass)) {
      Kokkos::atomic_fetch_max(slot, value);
    } else {
      Kokkos::atomic_fetch_add(reinterpret_cast<std::uint64_t*>(slot), static_cast<std::uint64_t>(value));
    }
  }
};

}  // namespace teamtune::detail
