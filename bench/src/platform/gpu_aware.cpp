#include <mpi.h>
#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <teamtune/detail/mpi_spec.hpp>

#include "platform/host.hpp"
#include "platform/runtime.hpp"

namespace teamtune::detail {
namespace {

// The standard has no way to ask, so each library has its own.
bool library_is_gpu_aware() {
#if defined(CRAY_MPICH_VERSION)
  return environment("MPICH_GPU_SUPPORT_ENABLED") == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int supported = 0;
  MPIX_GPU_query_support(backend().name == "HIP" ? MPIX_GPU_SUPPORT_HIP : MPIX_GPU_SUPPORT_CUDA, &supported);
  return supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return backend().name == "Cuda" && MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

}  // namespace

bool mpi_takes_device_memory() {
  const std::string choice = environment("TEAMTUNE_MPI_BUFFERS");
  if (!choice.empty()) return choice == "direct";
  return backend().is_host() || library_is_gpu_aware();
}

}  // namespace teamtune::detail
