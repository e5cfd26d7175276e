// Preloaded into ranks. It stands for a launcher that ends the job at the first moment when another rank could have
// left with a failure, which is as MPI_Finalize returns.

#include <dlfcn.h>

#include <cstdlib>

extern "C" int MPI_Finalize() {
  reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "MPI_Finalize"))();
  std::_Exit(0);
}
