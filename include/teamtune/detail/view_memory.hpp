#pragma once

// What a View's type says of its memory.

#include <teamtune/detail/memory.hpp>
#include <teamtune/kokkos.hpp>
#include <type_traits>

namespace teamtune::detail {

template <class Value>
inline constexpr Element element_of = [] {
  if (std::is_same_v<Value, double>) return Element::float64;
  if (std::is_same_v<Value, long double>) return Element::long_double;
  if (std::is_same_v<Value, float>) return Element::float32;
  if (!std::is_integral_v<Value>) return Element::opaque;
  if (sizeof(Value) == 8) return std::is_signed_v<Value> ? Element::int64 : Element::uint64;
  if (sizeof(Value) == 4) return std::is_signed_v<Value> ? Element::int32 : Element::uint32;
  return Element::byte;
}();
template <class Number>
inline constexpr Element element_of<Kokkos::complex<Number>> = element_of<Number>;
template <class Number, std::size_t Count>
inline constexpr Element element_of<Kokkos::Array<Number, Count>> = element_of<Number>;

template <class View>
inline constexpr bool is_on_device =
    on_gpu && static_cast<bool>(Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible);

}  // namespace teamtune::detail
