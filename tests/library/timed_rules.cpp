// Preloaded to feed the times of an allreduce, whatever its algorithms do on this machine. The library's own choice
// takes 2 ms, an algorithm that is asked for by name takes 1 ms, and one from a file of rules takes RULED_SECONDS.

#include "is_ruled.hpp"
#include "simulated_clock.hpp"

extern "C" int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                             MPI_Comm comm) {
  const double unruled_seconds = comm == MPI_COMM_WORLD ? 2e-3 : 1e-3;
  teamtune::test::spend(is_ruled(comm) ? std::strtod(std::getenv("RULED_SECONDS"), nullptr) : unruled_seconds);
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
