#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <teamtune/detail/hash.hpp>
#include <teamtune/detail/mpi_library.hpp>
#include <type_traits>
#include <vector>

namespace teamtune {

/// A buffer as MPI sees it, from `outgoing` or `incoming`, or from a Buffer.
struct Message : detail::MessageMemory {
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
};

/// One MPI operation in each of its forms. teamtune starts and completes it in every way that the forms allow.
struct Operation {
  /// The calls that make one request.
  struct Request {
    std::function<int(MPI_Comm, MPI_Request*)> nonblocking;
    /// Empty when the library lacks it.
    std::function<int(MPI_Comm, MPI_Request*)> persistent{};
    /// Takes a number of partitions that divides `count`. Empty for a collective, or when the library lacks it.
    std::function<int(MPI_Comm, int, MPI_Request*)> partitioned{};
    int count = 0;
    bool sends = false;
    /// MPI_Send or MPI_Recv.
    std::function<int(MPI_Comm)> blocking{};
  };

  std::function<int(MPI_Comm)> blocking;
  std::vector<Request> requests;
  std::vector<Message> messages;
  bool is_collective = false;
  /// A hash of its arguments.
  std::uint64_t signature = 0;
  /// A hash of its call and arguments, without the addresses. It is the same in every run of a program.
  std::uint64_t shape = 0;
  /// Whether MPI requires every rank to make it with the same shape.
  bool is_uniform = false;
  /// Whether an argument points to counts or offsets, which may change without the signature.
  bool has_unseen_arrays = false;
  /// Whether an argument points to data, and is no Message.
  bool has_bare_buffers = false;
};

namespace detail {

/// A number, a pointer or one of MPI's handles, which are either.
template <class Argument>
void sign_argument(Operation& operation, const Argument& argument) {
  using Target = std::remove_cv_t<std::remove_pointer_t<Argument>>;
  if constexpr (std::is_pointer_v<Argument>) {
    sign(operation.signature, reinterpret_cast<std::uintptr_t>(argument));
    operation.has_unseen_arrays |= std::is_integral_v<Target> || std::is_pointer_v<Target>;
    constexpr bool is_handle = std::is_same_v<Argument, MPI_Datatype> || std::is_same_v<Argument, MPI_Op>;
    constexpr bool may_be_counts =
        (std::is_integral_v<Target> || std::is_pointer_v<Target>) && !std::is_convertible_v<Argument, void*>;
    if constexpr (!is_handle && !std::is_function_v<Target> && !may_be_counts)
      operation.has_bare_buffers |= argument != nullptr && static_cast<const void*>(argument) != MPI_IN_PLACE;
  } else if constexpr (std::is_integral_v<Argument> || std::is_enum_v<Argument>) {
    sign(operation.signature, static_cast<std::uint64_t>(argument));
  }
}

template <class Item>
void sign_argument(Operation& operation, const std::vector<Item>& items) {
  for (const Item& item : items) sign_argument(operation, item);
}

inline void sign_argument(Operation& operation, const Message& message) {
  sign(operation.signature, reinterpret_cast<std::uintptr_t>(message.data));
  sign_argument(operation, message.count);
  sign_argument(operation, message.type);
  if (describing != Describing::signature) operation.messages.push_back(message);
}

/// Where a handle is a pointer, its Fortran number stands for it, which does not move from run to run.
template <class Argument>
void sign_shape(std::uint64_t& shape, [[maybe_unused]] const Argument& argument) {
  // NOLINTBEGIN(bugprone-branch-clone): they are alike only in a library whose handles are numbers
  if constexpr (std::is_integral_v<Argument> || std::is_enum_v<Argument>) {
    sign(shape, static_cast<std::uint64_t>(argument));
  } else if constexpr (std::is_same_v<Argument, MPI_Datatype>) {
    sign(shape, static_cast<std::uint64_t>(MPI_Type_c2f(argument)));
  } else if constexpr (std::is_same_v<Argument, MPI_Op>) {
    sign(shape, static_cast<std::uint64_t>(MPI_Op_c2f(argument)));
  } else if constexpr (std::is_convertible_v<Argument, const void*> &&
                       !std::is_function_v<std::remove_pointer_t<Argument>>) {
    sign(shape, static_cast<const void*>(argument) == MPI_IN_PLACE ? 1 : 0);
  }
  // NOLINTEND(bugprone-branch-clone)
}

template <class Item>
void sign_shape(std::uint64_t& shape, const std::vector<Item>& items) {
  for (const Item& item : items) sign_shape(shape, item);
}

/// A collective is given its count and datatype apart from its buffer, and `shape_of` adds those of other messages.
inline void sign_shape(std::uint64_t& shape, const Message& /*buffer*/) { sign(shape, 0); }

/// An operation with its signature and its messages, but no calls.
template <class... Arguments>
Operation operation_on(const Arguments&... arguments) {
  Operation operation;
  (sign_argument(operation, arguments), ...);
  if (describing != Describing::signature) (sign_shape(operation.shape, arguments), ...);
  return operation;
}

/// What a message and its peer give any point-to-point function.
struct Envelope {
  void* data;
  int count;
  MPI_Datatype type;
  int peer;
  int tag;

  template <class Function, class... Rest>
  int call(Function function, Rest... rest) const {
    return function(data, count, type, peer, tag, rest...);
  }
};

/// From the function of each form. Only a receive has a `status`.
template <class Blocking, class Nonblocking, class Persistent, class Partitioned, class... Status>
Operation::Request request_of(const Message& message, int peer, int tag, Blocking blocking, Nonblocking nonblocking,
                              Persistent persistent, [[maybe_unused]] Partitioned partitioned, Status... status) {
  const Envelope envelope{message.data, message.count, message.type, peer, tag};
  Operation::Request request;
  request.count = message.count;
  request.sends = sizeof...(status) == 0;
  request.blocking = [=](MPI_Comm comm) { return envelope.call(blocking, comm, status...); };
  request.nonblocking = [=](MPI_Comm comm, MPI_Request* out) { return envelope.call(nonblocking, comm, out); };
  request.persistent = [=](MPI_Comm comm, MPI_Request* out) { return envelope.call(persistent, comm, out); };
  if constexpr (std::is_invocable_v<Partitioned, void*, int, int, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                                    MPI_Request*>) {
    if (peer == MPI_PROC_NULL || peer == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) return request;
    request.partitioned = [=](MPI_Comm comm, int parts, MPI_Request* out) {
      return partitioned(envelope.data, parts, envelope.count / parts, envelope.type, peer, tag, comm, MPI_INFO_NULL,
                         out);
    };
  }
  return request;
}

inline Operation::Request send_request(const Message& message, int to, int tag) {
  return request_of(message, to, tag, MPI_Send, MPI_Isend, MPI_Send_init, TEAMTUNE_IF_DECLARED(MPI_Psend_init));
}

inline Operation::Request receive_request(const Message& message, int from, int tag) {
  return request_of(message, from, tag, MPI_Recv, MPI_Irecv, MPI_Recv_init, TEAMTUNE_IF_DECLARED(MPI_Precv_init),
                    MPI_STATUS_IGNORE);
}

template <class Argument>
Argument mpi_argument(const Argument& argument) {
  return argument;
}
inline void* mpi_argument(const Message& message) { return message.data; }
template <class Item>
const Item* mpi_argument(const std::vector<Item>& items) {
  return items.data();
}

template <class Argument>
using MpiArgument = decltype(mpi_argument(std::declval<const Argument&>()));

/// Whether the last two of a reduction's arguments are a datatype and an operation of MPI's own. Handles that a program
/// makes may change on one rank alone.
template <class... Arguments>
bool is_predefined_reduction([[maybe_unused]] const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<decltype(&MPI_Allreduce), MpiArgument<Arguments>..., MPI_Comm>) {
    const auto is_predefined = [](const void* /*out*/, void* /*in*/, int /*count*/, MPI_Datatype type, MPI_Op op) {
      const std::array<MPI_Op, 12> operations{MPI_SUM, MPI_MAX, MPI_MIN,  MPI_PROD, MPI_MAXLOC, MPI_MINLOC,
                                              MPI_LOR, MPI_BOR, MPI_LAND, MPI_BAND, MPI_LXOR,   MPI_BXOR};
      if (std::find(operations.begin(), operations.end(), op) == operations.end()) return false;
      int integers = 0;
      int addresses = 0;
      int types = 0;
      return from_mpi<int>(MPI_Type_get_envelope, type, &integers, &addresses, &types) == MPI_COMBINER_NAMED;
    };
    return is_predefined(mpi_argument(arguments)...);
  } else {
    return false;
  }
}

template <class Blocking, class Nonblocking, class Persistent, class... Arguments>
Operation collective(std::string_view name, Blocking blocking, Nonblocking nonblocking,
                     [[maybe_unused]] Persistent persistent, const Arguments&... arguments) {
  Operation operation = operation_on(blocking, arguments...);
  operation.is_collective = true;
  if (describing == Describing::signature) return operation;
  for (const char letter : name) sign_shape(operation.shape, letter);
  operation.is_uniform = name == "MPI_Barrier" || (name == "MPI_Allreduce" && is_predefined_reduction(arguments...));
  operation.blocking = [=](MPI_Comm comm) { return blocking(mpi_argument(arguments)..., comm); };
  Operation::Request& request = operation.requests.emplace_back();
  request.nonblocking = [=](MPI_Comm comm, MPI_Request* out) {
    return nonblocking(mpi_argument(arguments)..., comm, out);
  };
  if constexpr (std::is_invocable_v<Persistent, MpiArgument<Arguments>..., MPI_Comm, MPI_Info, MPI_Request*>) {
    request.persistent = [=](MPI_Comm comm, MPI_Request* out) {
      return persistent(mpi_argument(arguments)..., comm, MPI_INFO_NULL, out);
    };
  } else if constexpr (std::is_invocable_v<Persistent, Extension, MpiArgument<Arguments>..., MPI_Comm, MPI_Info,
                                           MPI_Request*>) {
    request.persistent = [=](MPI_Comm comm, MPI_Request* out) {
      return persistent(Extension(), mpi_argument(arguments)..., comm, MPI_INFO_NULL, out);
    };
  }
  return operation;
}

}  // namespace detail

inline Operation send(const Message& message, int to, int tag = 0) {
  Operation operation = detail::operation_on('s', message, to, tag);
  if (detail::describing == detail::Describing::signature) return operation;
  operation.blocking = operation.requests.emplace_back(detail::send_request(message, to, tag)).blocking;
  return operation;
}

inline Operation receive(const Message& message, int from, int tag = 0) {
  Operation operation = detail::operation_on('r', message, from, tag);
  if (detail::describing == detail::Describing::signature) return operation;
  operation.blocking = operation.requests.emplace_back(detail::receive_request(message, from, tag)).blocking;
  return operation;
}

/// Blocking, this is MPI_Sendrecv, which cannot deadlock in a ring.
inline Operation send_receive(const Message& out, int to, const Message& in, int from, int tag = 0) {
  Operation operation = detail::operation_on(out, to, in, from, tag);
  if (detail::describing == detail::Describing::signature) return operation;
  operation.blocking = [sent = detail::Envelope{out.data, out.count, out.type, to, tag},
                        got = detail::Envelope{in.data, in.count, in.type, from, tag}](MPI_Comm comm) {
    return sent.call(MPI_Sendrecv, got.data, got.count, got.type, got.peer, got.tag, comm, MPI_STATUS_IGNORE);
  };
  operation.requests = {detail::receive_request(in, from, tag), detail::send_request(out, to, tag)};
  return operation;
}

inline Operation barrier() {
  return detail::collective("MPI_Barrier", MPI_Barrier, MPI_Ibarrier, TEAMTUNE_IF_DECLARED(MPI_Barrier_init));
}

}  // namespace teamtune

/// A collective, from its two names and its arguments up to the communicator, with a Message for each buffer and a
/// std::vector for each array of counts or offsets:
/// `TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, a.outgoing(), b.incoming(), n, MPI_DOUBLE, MPI_SUM)`.
#define TEAMTUNE_COLLECTIVE(blocking, nonblocking, ...) \
  ::teamtune::detail::collective(#blocking, blocking, nonblocking, TEAMTUNE_IF_DECLARED(blocking##_init), __VA_ARGS__)
