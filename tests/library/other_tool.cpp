// Stands for another tool that wraps MPI. It says how many barriers it saw.

#include <mpi.h>

#include <cstdio>

namespace {
int barriers = 0;
}

extern "C" int MPI_Barrier(MPI_Comm comm) {
  ++barriers;
  return PMPI_Barrier(comm);
}

extern "C" int MPI_Finalize() {
  std::printf("the other tool saw %d barriers\n", barriers);
  return PMPI_Finalize();
}
