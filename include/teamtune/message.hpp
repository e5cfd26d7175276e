#pragma once

// An application's own Views and arrays, as the messages of an operation.

#include <complex>
#include <cstdint>
#include <limits>
#include <teamtune/detail/connected_memory.hpp>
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

/// `may_be_staged` is false for memory that every MPI library can reach.
template <class Value>
Message message_of(const Value* values, std::size_t count, bool is_outgoing, bool on_device = false,
                   bool may_be_staged = false) {
  Message message;
  message.data = const_cast<Value*>(values);
  message.values = {message.data, count * sizeof(Value), on_device};
  message.element = element_of<Value>;
  message.is_outgoing = is_outgoing;
  message.type = mpi_type<Value>();
  const std::size_t elements = message.type == MPI_BYTE ? message.values.bytes : count;
  if (count > std::numeric_limits<int>::max() || elements > std::numeric_limits<int>::max())
    throw InputError("a message's count is negative, or over MPI's limit of 2Gi elements");
  message.count = static_cast<int>(elements);
  if (describing != Describing::signature) place_message(message, may_be_staged && !mpi_takes_device_memory());
  return message;
}

template <class View>
Message view_message(const View& view, bool is_outgoing) {
  if (view.size() > 0 && !view.span_is_contiguous())
    throw InputError("the View '" + view.label() + "' is not contiguous, and so must be packed to be a message");
  constexpr bool on_device =
      is_on_device<View> && !Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible;
  // Without a GPU, only TEAMTUNE_MPI_BUFFERS has a View staged.
  return message_of(view.data(), view.size(), is_outgoing, on_device, on_device || !on_gpu);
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
  return detail::message_of(values, count, true);
}
template <class Value>
Message incoming(Value* values, std::size_t count) {
  static_assert(!std::is_const_v<Value>, "MPI cannot receive into const values");
  return detail::message_of(values, count, false);
}

}  // namespace teamtune
