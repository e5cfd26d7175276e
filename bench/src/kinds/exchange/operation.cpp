#include <teamtune/operation.hpp>

namespace teamtune {

Operation send(const Message& message, int to, int tag) {
  const auto call = [data = message.data, type = message.type, to, tag](auto function, int count, auto... rest) {
    return function(data, count, type, to, tag, rest...);
  };
  const int count = message.count;
  Operation::Request request{
      .nonblocking = [=](MPI_Comm comm, MPI_Request* out) { return call(MPI_Isend, count, comm, out); },
      .persistent = [=](MPI_Comm comm, MPI_Request* out) { return call(MPI_Send_init, count, comm, out); },
      .count = count,
      .sends = true};
#if MPI_VERSION >= 4
  request.partitioned = [=](MPI_Comm comm, int partitions, MPI_Request* out) {
    return MPI_Psend_init(message.data, partitions, count / partitions, message.type, to, tag, comm, MPI_INFO_NULL,
                          out);
  };
#endif
  return {.blocking = [=](MPI_Comm comm) { return call(MPI_Send, count, comm); },
          .requests = {request},
          .messages = {message}};
}

Operation receive(const Message& message, int from, int tag) {
  const auto call = [data = message.data, type = message.type, from, tag](auto function, int count, auto... rest) {
    return function(data, count, type, from, tag, rest...);
  };
  const int count = message.count;
  Operation::Request request{
      .nonblocking = [=](MPI_Comm comm, MPI_Request* out) { return call(MPI_Irecv, count, comm, out); },
      .persistent = [=](MPI_Comm comm, MPI_Request* out) { return call(MPI_Recv_init, count, comm, out); },
      .count = count};
#if MPI_VERSION >= 4
  request.partitioned = [=](MPI_Comm comm, int partitions, MPI_Request* out) {
    return MPI_Precv_init(message.data, partitions, count / partitions, message.type, from, tag, comm, MPI_INFO_NULL,
                          out);
  };
#endif
  return {.blocking = [=](MPI_Comm comm) { return call(MPI_Recv, count, comm, MPI_STATUS_IGNORE); },
          .requests = {request},
          .messages = {message}};
}

Operation send_receive(const Message& out, int to, const Message& in, int from, int tag) {
  const auto blocking = [=](MPI_Comm comm) {
    return MPI_Sendrecv(out.data, out.count, out.type, to, tag, in.data, in.count, in.type, from, tag, comm,
                        MPI_STATUS_IGNORE);
  };
  return {.blocking = blocking,
          .requests = {receive(in, from, tag).requests.front(), send(out, to, tag).requests.front()},
          .messages = {out, in}};
}

}  // namespace teamtune
