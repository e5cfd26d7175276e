// Preloaded to stand in for a rule that loses, whatever its algorithm does on this machine.

#include <unistd.h>

#include "is_ruled.hpp"

extern "C" int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                             MPI_Comm comm) {
  if (is_ruled(comm)) ::usleep(100);
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
