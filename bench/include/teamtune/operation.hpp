#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace teamtune {

/// A buffer as MPI sees it, from `Buffer::outgoing` or `Buffer::incoming`.
struct Message {
  void* data = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
  std::size_t bytes = 0;
  bool is_outgoing = false;
  /// Copies between the device and `data`, in the message's direction. Empty when MPI uses the View itself.
  std::function<void()> stage{};
  /// Writes the buffer again without changing it, so that it is in the sender's cache alone, as new data would be.
  std::function<void()> rewrite{};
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
  };

  std::function<int(MPI_Comm)> blocking;
  std::vector<Request> requests;
  std::vector<Message> messages;
  bool is_collective = false;
};

Operation send(const Message& message, int to, int tag = 0);
Operation receive(const Message& message, int from, int tag = 0);
/// Blocking, this is MPI_Sendrecv, which cannot deadlock in a ring.
Operation send_receive(const Message& out, int to, const Message& in, int from, int tag = 0);

namespace detail {

inline void* mpi_argument(const Message& message) { return message.data; }

template <class Argument>
Argument mpi_argument(const Argument& argument) {
  return argument;
}

inline void collect_message(std::vector<Message>& messages, const Message& message) { messages.push_back(message); }

template <class Argument>
void collect_message(std::vector<Message>& /*messages*/, const Argument& /*argument*/) {}

template <class Blocking, class Nonblocking, class Persistent, class... Arguments>
Operation collective(Blocking blocking, Nonblocking nonblocking, [[maybe_unused]] Persistent persistent,
                     const Arguments&... arguments) {
  Operation operation;
  operation.is_collective = true;
  (collect_message(operation.messages, arguments), ...);
  operation.blocking = [=](MPI_Comm comm) { return blocking(mpi_argument(arguments)..., comm); };
  Operation::Request& request = operation.requests.emplace_back();
  request.nonblocking = [=](MPI_Comm comm, MPI_Request* out) {
    return nonblocking(mpi_argument(arguments)..., comm, out);
  };
#if MPI_VERSION >= 4
  request.persistent = [=](MPI_Comm comm, MPI_Request* out) {
    return persistent(mpi_argument(arguments)..., comm, MPI_INFO_NULL, out);
  };
#endif
  return operation;
}

}  // namespace detail
}  // namespace teamtune

#if MPI_VERSION >= 4
#define TEAMTUNE_IF_MPI_4(function) function
#else
#define TEAMTUNE_IF_MPI_4(function) nullptr
#endif

/// A collective, from its two names and its arguments up to the communicator, with a Message for each buffer:
/// `TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, a.outgoing(), b.incoming(), n, MPI_DOUBLE, MPI_SUM)`.
#define TEAMTUNE_COLLECTIVE(blocking, nonblocking, ...) \
  ::teamtune::detail::collective(blocking, nonblocking, TEAMTUNE_IF_MPI_4(blocking##_init), __VA_ARGS__)
