#include <gtest/gtest.h>

#include <teamtune/detail/mpi_library.hpp>

// The library's own answers are replaced, so that it seems to be built for one kind of GPU.

namespace {
std::string_view built_for;
}

#if defined(MPIX_GPU_SUPPORT_HIP) && !defined(CRAY_MPICH_VERSION)
extern "C" int MPIX_GPU_query_support(int gpu_type, int* is_supported) {
  const int kind =
      built_for == "HIP" ? MPIX_GPU_SUPPORT_HIP : (built_for == "SYCL" ? MPIX_GPU_SUPPORT_ZE : MPIX_GPU_SUPPORT_CUDA);
  *is_supported = gpu_type == kind ? 1 : 0;
  return MPI_SUCCESS;
}
constexpr std::array<std::string_view, 3> askable{"Cuda", "HIP", "SYCL"};
#elif defined(MPIX_ROCM_AWARE_SUPPORT)
extern "C" int MPIX_Query_rocm_support() { return built_for == "HIP" ? 1 : 0; }
extern "C" int MPIX_Query_cuda_support() { return built_for == "Cuda" ? 1 : 0; }
constexpr std::array<std::string_view, 1> askable{"HIP"};
#else
constexpr std::array<std::string_view, 0> askable{};
#endif

namespace teamtune::test {

TEST(GpuAwareMpi, IsAskedAboutTheBackEndInUse) {
  if (askable.empty()) GTEST_SKIP() << "this library cannot be asked about an AMD GPU";
  for (const std::string_view kind : askable) {
    built_for = kind;
    for (const std::string_view backend : {"Cuda", "HIP", "SYCL"})
      EXPECT_EQ(detail::library_is_gpu_aware(backend), backend == kind) << backend << " with MPI for " << kind;
  }
}

}  // namespace teamtune::test
