#pragma once

// An application's own Views and arrays, as the messages of an operation.

#include <complex>
#include <cstdint>
#include <limits>
#include <teamtune/detail/view_memory.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/operation.hpp>

namespace teamtune {
namespace detail {

template <class Number>
inline constexpr Element element_of<std::complex<Number>> = element_of<Number>;

/// Values of any other type travel as bytes.
template <class Value>
MPI_Datatype mpi_type() {
  if (std::is_same_v<Value, double>) return MPI_DOUBLE;
  if (std::is_same_v<Value, float>) return MPI_FLOAT;
  if (std::is_same_v<Value, int>) return MPI_INT;
  return std::is_same_v<Value, std::int64_t> ? MPI_INT64_T : MPI_BYTE;
}

template <class Value>
Message message_of(Value* values, std::size_t count) {
  Message message;
  message.data = values;
  message.type = mpi_type<Value>();
  message.bytes = count * sizeof(Value);
  const std::size_t elements = message.type == MPI_BYTE ? message.bytes : count;
  if (count > std::numeric_limits<int>::max() || elements > std::numeric_limits<int>::max())
    throw InputError("a message's count is negative, or over MPI's limit of 2Gi elements");
  message.count = static_cast<int>(elements);
  return message;
}

template <class Value>
Message own_message(const Value* values, std::size_t count, bool on_device, bool is_outgoing) {
  Message message = message_of(const_cast<Value*>(values), count);
  message.is_outgoing = is_outgoing;
  if (describing != Describing::signature)
    place_message(message, element_of<Value>, on_device, on_device && !mpi_takes_device_memory());
  return message;
}

template <class View>
Message view_message(const View& view, bool is_outgoing) {
  if (view.size() > 0 && !view.span_is_contiguous())
    throw InputError("the View '" + view.label() + "' is not contiguous, and so must be packed to be a message");
  constexpr bool host_reaches_it =
      Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible;
  return own_message(view.data(), view.size(), is_on_device<View> && !host_reaches_it, is_outgoing);
}

}  // namespace detail

/// A contiguous View, in any memory space. It goes through the host if MPI cannot reach it.
template <class View>
Message outgoing(const View& view) {
  return detail::view_message(view, true);
}
template <class View>
Message incoming(const View& view) {
  static_assert(!std::is_const_v<typename View::value_type>, "MPI cannot receive into a View of const values");
  return detail::view_message(view, false);
}

/// `count` values in the host's memory.
template <class Value>
Message outgoing(const Value* values, std::size_t count) {
  return detail::own_message(values, count, false, true);
}
template <class Value>
Message incoming(Value* values, std::size_t count) {
  static_assert(!std::is_const_v<Value>, "MPI cannot receive into const values");
  return detail::own_message(values, count, false, false);
}

}  // namespace teamtune
