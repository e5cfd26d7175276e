#include "platform/gpu_driver.hpp"

#include <dlfcn.h>

namespace teamtune {

std::optional<GpuDriver> find_gpu_driver(std::string_view back_end) {
  const bool is_hip = back_end == "HIP";
  void* const cuda = back_end == "Cuda" ? ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!is_hip && cuda == nullptr) return std::nullopt;
  const auto find = [&]<class Function>(Function*& function, const char* for_cuda, const char* for_hip) {
    function = reinterpret_cast<Function*>(is_hip ? ::dlsym(RTLD_DEFAULT, for_hip) : ::dlsym(cuda, for_cuda));
    return function != nullptr;
  };
  GpuDriver driver{};
  const bool is_whole = find(driver.device_name, "cuDeviceGetName", "hipDeviceGetName") &&
                        find(driver.create_event, "cuEventCreate", "hipEventCreateWithFlags") &&
                        find(driver.record_event, "cuEventRecord", "hipEventRecord") &&
                        find(driver.wait_for_event, "cuEventSynchronize", "hipEventSynchronize") &&
                        find(driver.milliseconds_between, "cuEventElapsedTime", "hipEventElapsedTime") &&
                        find(driver.create_stream, "cuStreamCreate", "hipStreamCreateWithFlags") &&
                        find(driver.add_callback, "cuStreamAddCallback", "hipStreamAddCallback") &&
                        find(driver.allocate, "cuMemAlloc_v2", "hipMalloc") &&
                        find(driver.fill, "cuMemsetD8Async", "hipMemsetD8Async");
  return is_whole ? std::optional(driver) : std::nullopt;
}

}  // namespace teamtune
