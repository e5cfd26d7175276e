#pragma once

#include <any>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <teamtune/detail/connected_memory.hpp>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/detail/view_memory.hpp>
#include <teamtune/errors.hpp>
#include <type_traits>

namespace teamtune::detail {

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

/// `error` is none for the default tolerance, a number for every element, or a View of one per element.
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

  Compared compared{
      {output.data(), output.span() * sizeof(Scalar), is_on_device<Output>}, expected.data(), element_of<Scalar>};
  std::any errors;
  if constexpr (Kokkos::is_view<Error>::value) {
    const auto ordered = errors_like(output, error);
    compared.errors = ordered.data();
    errors = ordered;
  } else if constexpr (std::is_arithmetic_v<Error>) {
    compared.absolute_error = error;
  }
  return check_of(label, compared, std::is_same_v<Error, std::nullopt_t>, std::make_tuple(output, expected, errors));
}

}  // namespace teamtune::detail
