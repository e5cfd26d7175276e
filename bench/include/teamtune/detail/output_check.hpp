#pragma once

#include <algorithm>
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

/// An output and what it should hold, both in the output's own memory so that a check copies nothing.
template <class Scalar, class Space>
struct Compared {
  struct Poison {};
  struct CountWrong {};
  struct FindFirstWrong {};

  Scalar* actual;
  const Scalar* expected;
  std::int64_t size;
  double absolute_error = 0;
  double relative_error = 0;
  /// When set, the error allowed in each element, in place of the two above.
  const double* errors = nullptr;

  KOKKOS_FUNCTION static double magnitude(double value) { return value < 0 ? -value : value; }

  // Tested on the bits, because a workload may be compiled with -ffast-math, which assumes there is no NaN.
  KOKKOS_FUNCTION static bool is_finite(double value) {
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 52U & 0x7ffU) != 0x7ffU;
  }

  KOKKOS_FUNCTION bool is_wrong(std::int64_t i) const {
    if constexpr (std::is_integral_v<Scalar>) {
      return actual[i] != expected[i];
    } else {
      if (!is_finite(actual[i]) || !is_finite(expected[i]))
        return is_finite(actual[i]) || is_finite(expected[i]) || actual[i] != expected[i];
      const double allowed = errors != nullptr ? errors[i] : absolute_error + (relative_error * magnitude(expected[i]));
      return magnitude(static_cast<double>(actual[i]) - static_cast<double>(expected[i])) > allowed;
    }
  }

  KOKKOS_FUNCTION void operator()(Poison /*tag*/, std::int64_t i) const {
    if constexpr (std::is_integral_v<Scalar>) {
      actual[i] = static_cast<Scalar>(expected[i] ^ Scalar(0x55));
    } else {
      actual[i] = static_cast<Scalar>(NAN);
    }
  }
  KOKKOS_FUNCTION void operator()(CountWrong /*tag*/, std::int64_t i, std::int64_t& count) const {
    count += is_wrong(i) ? 1 : 0;
  }
  KOKKOS_FUNCTION void operator()(FindFirstWrong /*tag*/, std::int64_t i, std::int64_t& first) const {
    if (i < first && is_wrong(i)) first = i;
  }

  template <class Tag>
  auto range() const {
    return Kokkos::RangePolicy<typename Space::execution_space, Tag, Kokkos::IndexType<std::int64_t>>(0, size);
  }

  /// Allows an error relative to the element, or to a typical element where terms have cancelled. That is a median,
  /// since one huge value, as a penalty method leaves, would lift a mean over all the rest.
  void allow_rounding() {
    const auto host =
        on_host(Kokkos::View<const Scalar*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(expected, size));
    std::vector<double> sizes;
    for (std::int64_t i = 0; i < size; i += 1 + (size / 100'003)) {
      const auto value = static_cast<double>(host(i));
      if (is_finite(value)) sizes.push_back(magnitude(value));
    }
    const auto middle = sizes.begin() + (static_cast<std::ptrdiff_t>(sizes.size()) - 1) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    relative_error = sizeof(Scalar) < sizeof(double) ? 1e-4 : 1e-10;
    absolute_error = sizes.empty() ? 0 : relative_error * *middle;
  }

  void poison() const { Kokkos::parallel_for("teamtune::poison", range<Poison>(), *this); }

  std::string check(const std::string& label) const {
    std::int64_t count = 0;
    Kokkos::parallel_reduce("teamtune::check", range<CountWrong>(), *this, count);
    if (count == 0) return {};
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
    for (unsigned axis = 0; axis < 8; ++axis) {
      if (output.extent(axis) != reference.extent(axis))
        throw InputError("verify: " + label + " and its reference differ in size");
    }
    // One deep_copy cannot change both the memory space and the layout.
    Kokkos::deep_copy(expected, Kokkos::create_mirror_view_and_copy(Space(), reference));
  } else {
    Kokkos::deep_copy(expected, static_cast<Scalar>(reference));
  }

  Compared<Scalar, Space> compared{output.data(), expected.data(), static_cast<std::int64_t>(output.span())};
  if constexpr (Kokkos::is_view<Error>::value) {
    static_assert(std::is_same_v<typename Error::memory_space, Space>,
                  "the errors must be in the output's memory space");
    if (error.span() != output.span()) throw InputError("verify: " + label + " and its errors differ in size");
    compared.errors = error.data();
  } else if constexpr (std::is_arithmetic_v<Error>) {
    compared.absolute_error = error;
  } else {
    compared.allow_rounding();
  }
  // The Views ride along to keep the pointers alive.
  return {[compared] { compared.poison(); },
          [compared, label, views = std::make_tuple(output, expected, error)] { return compared.check(label); }};
}

}  // namespace teamtune::detail
