// Preloaded to stand in for algorithms with faults. While a file of rules is loaded, each collective has one.

#include <mpi.h>

#include <cstdlib>

#include "is_ruled.hpp"

namespace {

struct Bounds {
  explicit Bounds(MPI_Datatype type) {
    MPI_Type_size(type, &size);
    MPI_Type_get_extent(type, &lower, &extent);
  }

  int size = 0;
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
};

}  // namespace

// Crashes on a null send type.
extern "C" int MPI_Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                             MPI_Datatype recvtype, MPI_Comm comm) {
  if (is_ruled(comm) && sendtype == MPI_DATATYPE_NULL) std::abort();
  return PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

// Takes a column for a row.
extern "C" int MPI_Alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                            MPI_Datatype recvtype, MPI_Comm comm) {
  const bool is_column = is_ruled(comm) && Bounds(recvtype).extent < Bounds(recvtype).size;
  return PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, is_column ? sendcount : recvcount,
                       is_column ? sendtype : recvtype, comm);
}

// Delivers the data, and writes into a gap.
extern "C" int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  const Bounds bounds(datatype);
  if (is_ruled(comm) && count > 0 && bounds.lower == 0 && bounds.extent > bounds.size)
    static_cast<char*>(buffer)[bounds.size] = 0;
  return PMPI_Bcast(buffer, count, datatype, root, comm);
}

// Does nothing for any root but the first.
extern "C" int MPI_Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                          MPI_Comm comm) {
  return is_ruled(comm) && root > 0 ? MPI_SUCCESS : PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
}

// Delivers the data, and overruns a temporary buffer by the padding of one pair.
extern "C" int MPI_Reduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount, MPI_Datatype datatype,
                                        MPI_Op op, MPI_Comm comm) {
  if (is_ruled(comm) && datatype == MPI_DOUBLE_INT) {
    const Bounds bounds(datatype);
    void* const temporary = std::malloc(bounds.size);
    for (MPI_Aint at = 0; at < bounds.extent; ++at) static_cast<volatile char*>(temporary)[at] = 0;
    std::free(temporary);
  }
  return PMPI_Reduce_scatter_block(sendbuf, recvbuf, recvcount, datatype, op, comm);
}

// Delivers the data, but rounds otherwise on one rank.
extern "C" int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                             MPI_Comm comm) {
  const int code = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  if (is_ruled(comm) && datatype == MPI_DOUBLE && count > 1 && rank == 1) *static_cast<double*>(recvbuf) *= 1 + 3e-16;
  return code;
}
