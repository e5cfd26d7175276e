#pragma once

#include <algorithm>
#include <any>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/kokkos.hpp>
#include <type_traits>
#include <vector>

namespace teamtune::detail {

template <class Scalar>
struct TakeSample {
  Scalar* sample;
  const Scalar* all;
  std::int64_t stride;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { sample[i] = all[i * stride]; }
};

/// An output and what it should hold, both in the output's own memory so that a check copies nothing.
template <class Scalar, class Space>
struct Compared {
  struct Poison {};
  struct CountWrong {};
  struct FindFirstWrong {};
  struct FindLargestAllowed {};

  Scalar* actual;
  const Scalar* expected;
  std::int64_t size;
  double absolute_error = 0;
  double relative_error = 0;
  /// When set, the error allowed in each element, in place of the two above.
  const double* errors = nullptr;
  /// The most that an element whose terms cancel may be off by, where the others show that much rounding.
  double cancelled_error = 0;

  KOKKOS_FUNCTION static double magnitude(double value) { return value < 0 ? -value : value; }

  // These test the bits, because a workload may be compiled with -ffast-math, which assumes there is no NaN.
  static constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52U;
  KOKKOS_FUNCTION static std::uint64_t bits_of(double value) {
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
  KOKKOS_FUNCTION static bool is_finite(double value) { return (bits_of(value) & infinity_bits) != infinity_bits; }
  KOKKOS_FUNCTION static bool is_nan(double value) { return bits_of(value) << 1U > infinity_bits << 1U; }

  KOKKOS_FUNCTION double difference(std::int64_t i) const {
    return magnitude(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
  }

  KOKKOS_FUNCTION bool is_wrong(std::int64_t i) const {
    if constexpr (std::is_integral_v<Scalar>) {
      return actual[i] != expected[i];
    } else {
      if (is_nan(expected[i])) return !is_nan(actual[i]);
      if (!is_finite(actual[i]) || !is_finite(expected[i])) return bits_of(actual[i]) != bits_of(expected[i]);
      const double allowed = errors != nullptr ? errors[i] : absolute_error + (relative_error * magnitude(expected[i]));
      return difference(i) > allowed;
    }
  }

  KOKKOS_FUNCTION void operator()(Poison /*tag*/, std::int64_t i) const {
    if constexpr (std::is_integral_v<Scalar>) {
      actual[i] = static_cast<Scalar>(expected[i] ^ Scalar(0x55));
    } else {
      actual[i] = is_nan(expected[i]) ? Scalar(1) : static_cast<Scalar>(NAN);
    }
  }
  KOKKOS_FUNCTION void operator()(CountWrong /*tag*/, std::int64_t i, std::int64_t& count) const {
    count += is_wrong(i) ? 1 : 0;
  }
  KOKKOS_FUNCTION void operator()(FindFirstWrong /*tag*/, std::int64_t i, std::int64_t& first) const {
    if (i < first && is_wrong(i)) first = i;
  }
  KOKKOS_FUNCTION void operator()(FindLargestAllowed /*tag*/, std::int64_t i, double& largest) const {
    if (!is_wrong(i) && is_finite(difference(i)) && difference(i) > largest) largest = difference(i);
  }

  template <class Tag>
  auto range() const {
    return Kokkos::RangePolicy<typename Space::execution_space, Tag, Kokkos::IndexType<std::int64_t>>(0, size);
  }

  /// Among the finite elements that pass.
  double largest_difference() const {
    double largest = 0;
    Kokkos::parallel_reduce("teamtune::difference", range<FindLargestAllowed>(), *this, Kokkos::Max<double>(largest));
    return std::max(0.0, largest);
  }

  /// Allows an error relative to the element. The limit where terms have cancelled comes from a median, since one huge
  /// value, as a penalty method leaves, would lift a mean over all the rest.
  void allow_rounding() {
    const std::int64_t stride = 1 + (size / 100'003);
    const auto sample = uninitialized<Kokkos::View<Scalar*, Space>>("teamtune::sample", (size + stride - 1) / stride);
    Kokkos::parallel_for("teamtune::sample",
                         Kokkos::RangePolicy<typename Space::execution_space>(0, sample.extent_int(0)),
                         TakeSample<Scalar>{sample.data(), expected, stride});
    const auto host = on_host(sample);
    std::vector<double> sizes;
    for (std::size_t i = 0; i < host.size(); ++i) {
      const auto value = static_cast<double>(host(i));
      if (is_finite(value)) sizes.push_back(magnitude(value));
    }
    const auto middle = sizes.begin() + (static_cast<std::ptrdiff_t>(sizes.size()) - 1) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    relative_error = sizeof(Scalar) < sizeof(double) ? 1e-4 : 1e-10;
    cancelled_error = sizes.empty() ? 0 : relative_error * *middle;
  }

  void poison() const { Kokkos::parallel_for("teamtune::poison", range<Poison>(), *this); }

  std::string check(const std::string& label) const {
    std::int64_t count = 0;
    Kokkos::parallel_reduce("teamtune::check", range<CountWrong>(), *this, count);
    if (count == 0) return {};
    if (cancelled_error > 0) {
      Compared lenient = *this;
      lenient.absolute_error = std::min(cancelled_error, rounding_factor * largest_difference());
      lenient.cancelled_error = 0;
      return lenient.check(label);
    }
    std::int64_t first = 0;
    Kokkos::parallel_reduce("teamtune::check", range<FindFirstWrong>(), *this, Kokkos::Min<std::int64_t>(first));
    const auto fetch = [&](const Scalar* data) {
      Scalar value{};
      Kokkos::deep_copy(value,
                        Kokkos::View<const Scalar, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(data + first));
      return static_cast<double>(value);
    };
    return describe_mismatch(label, count, size, first, fetch(actual), fetch(expected));
  }
};

template <unsigned Rank>
struct DoublesOfRank {
  using type = typename DoublesOfRank<Rank - 1>::type*;
};
template <>
struct DoublesOfRank<0> {
  using type = double;
};

/// Throws InputError, which calls `other` by `what`, unless its extents are the output's.
template <class Output, class Other>
void require_same_extents(const Output& output, const Other& other, const char* what) {
  for (unsigned axis = 0; axis < 8; ++axis) {
    if (output.extent(axis) != other.extent(axis))
      throw InputError("verify: " + output.label() + " and its " + what + " differ in size");
  }
}

/// The errors in the output's memory space and order. Those of another rank can only be in that order already.
template <class Output, class Error>
auto errors_like(const Output& output, const Error& error) {
  using Space = typename Output::memory_space;
  constexpr auto rank = static_cast<unsigned>(Output::traits::rank);
  if constexpr (rank == static_cast<unsigned>(Error::traits::rank) && rank > 0) {
    require_same_extents(output, error, "errors");
    Kokkos::View<typename DoublesOfRank<rank>::type, typename Output::array_layout, Space> errors(
        output.label() + "::errors", output.layout());
    Kokkos::deep_copy(errors, Kokkos::create_mirror_view_and_copy(Space(), error));
    return errors;
  } else {
    if (error.span() != output.span()) throw InputError("verify: " + output.label() + " and its errors differ in size");
    return Kokkos::create_mirror_view_and_copy(Space(), error);
  }
}

/// `error` is none for the default allowance, a number for every element, or a View of one per element.
template <class Output, class Reference, class Error>
OutputCheck make_output_check(const Output& output, const Reference& reference, const Error& error) {
  using Scalar = typename Output::value_type;
  using Space = typename Output::memory_space;
  static_assert(std::is_arithmetic_v<Scalar> && !std::is_const_v<Scalar>,
                "verify compares writable Views of numbers; for others, pass it poison and check functions");
  const std::string label = output.label();
  if (!output.span_is_contiguous())
    throw InputError("verify: " + label + " is not contiguous; pass poison and check functions");

  // A copy, so that a kernel cannot pass by writing to the reference too.
  const auto expected = Kokkos::create_mirror(Space(), output);
  if constexpr (Kokkos::is_view<Reference>::value) {
    require_same_extents(output, reference, "reference");
    // One deep_copy cannot change both the memory space and the layout.
    Kokkos::deep_copy(expected, Kokkos::create_mirror_view_and_copy(Space(), reference));
  } else {
    Kokkos::deep_copy(expected, static_cast<Scalar>(reference));
  }

  Compared<Scalar, Space> compared{output.data(), expected.data(), static_cast<std::int64_t>(output.span())};
  std::any errors;
  if constexpr (Kokkos::is_view<Error>::value) {
    const auto ordered = errors_like(output, error);
    compared.errors = ordered.data();
    errors = ordered;
  } else if constexpr (std::is_arithmetic_v<Error>) {
    compared.absolute_error = error;
  } else {
    compared.allow_rounding();
  }
  // The Views ride along to keep the pointers alive.
  return {[compared] { compared.poison(); },
          [compared, label, views = std::make_tuple(output, expected, errors)] { return compared.check(label); }};
}

}  // namespace teamtune::detail
