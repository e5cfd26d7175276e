#pragma once

// The blocking collectives that rules are made for, by name.

#include <string>
#include <teamtune/detail/mpi_library.hpp>

namespace teamtune {

struct CallBuffer {
  void* data;
  int count;
  MPI_Datatype type;
};

inline bool sends_to_each(const std::string& collective) {
  return collective == "alltoall" || collective == "reduce_scatter_block";
}
inline bool receives_from_each(const std::string& collective) {
  return collective == "alltoall" || collective == "allgather";
}

/// Returns MPI's code. A reduction has the count and the datatype of `in`.
inline int call_collective(const std::string& collective, const CallBuffer& out, const CallBuffer& in, MPI_Op op,
                           int root, MPI_Comm comm) {
  if (collective == "allreduce") return MPI_Allreduce(out.data, in.data, in.count, in.type, op, comm);
  if (collective == "bcast") {
    const CallBuffer& ours = detail::rank_in(comm) == root ? out : in;
    return MPI_Bcast(ours.data, ours.count, ours.type, root, comm);
  }
  if (collective == "allgather") return MPI_Allgather(out.data, out.count, out.type, in.data, in.count, in.type, comm);
  if (collective == "alltoall") return MPI_Alltoall(out.data, out.count, out.type, in.data, in.count, in.type, comm);
  if (collective == "reduce") return MPI_Reduce(out.data, in.data, in.count, in.type, op, root, comm);
  if (collective == "barrier") return MPI_Barrier(comm);
  return MPI_Reduce_scatter_block(out.data, in.data, in.count, in.type, op, comm);
}

}  // namespace teamtune
