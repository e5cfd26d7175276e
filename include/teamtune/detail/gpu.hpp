#pragma once

// What Kokkos has no portable way to ask.

#include <array>
#include <cstring>
#include <string>
#include <teamtune/detail/backend.hpp>
#include <teamtune/detail/rare.hpp>
#include <teamtune/kokkos.hpp>

namespace teamtune::detail {

struct Gpu {
  std::string name;
  /// The same in every process on a node that uses this GPU, whatever number it has there. Empty if it has none.
  std::string id;
  int team_threads_max = 0;
  int block_depth_max = 1;
  GpuMemory memory;
};

template <class Bytes>
std::string hexadecimal(const Bytes& bytes) {
  std::string text;
  for (const auto byte : bytes) {
    const unsigned value = static_cast<unsigned char>(byte);
    text += {"0123456789abcdef"[value / 16], "0123456789abcdef"[value % 16]};
  }
  return text;
}

#if defined(KOKKOS_ENABLE_CUDA)

inline Gpu ask_gpu() {
  const cudaDeviceProp properties = Kokkos::Cuda().cuda_device_prop();
  Gpu gpu{properties.name,
          hexadecimal(properties.uuid.bytes),
          properties.maxThreadsPerBlock,
          properties.maxThreadsDim[2],
          {static_cast<std::size_t>(properties.l2CacheSize)}};
  cudaMemGetInfo(&gpu.memory.free_bytes, &gpu.memory.total_bytes);
  return gpu;
}

inline std::string take_gpu_refusal() {
  const cudaError_t error = cudaGetLastError();
  const bool is_refused = error == cudaErrorInvalidConfiguration || error == cudaErrorLaunchOutOfResources ||
                          error == cudaErrorInvalidValue;
  return is_refused ? cudaGetErrorString(error) : "";
}

inline bool is_known_to_gpu(const void* address) {
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, address) == cudaSuccess)
    return attributes.type != cudaMemoryTypeUnregistered;
  static_cast<void>(cudaGetLastError());
  return false;
}

#elif defined(KOKKOS_ENABLE_HIP)

inline Gpu ask_gpu() {
  const hipDeviceProp_t properties = ExecutionSpace().hip_device_prop();
  // Not every card has a UUID. The address tells the two halves of an MI250X apart too.
  std::array<char, 64> address{};
  static_cast<void>(hipDeviceGetPCIBusId(address.data(), address.size() - 1, ExecutionSpace().hip_device()));
  Gpu gpu{properties.name,
          address.data(),
          properties.maxThreadsPerBlock,
          properties.maxThreadsDim[2],
          {static_cast<std::size_t>(properties.l2CacheSize)}};
  // ROCm before 6.1 has no name for an MI100 or an MI250X.
  if (gpu.name.empty())
    gpu.name = "AMD " + std::string(properties.gcnArchName, std::strcspn(properties.gcnArchName, ":"));
  static_cast<void>(hipMemGetInfo(&gpu.memory.free_bytes, &gpu.memory.total_bytes));
  return gpu;
}

inline std::string take_gpu_refusal() {
  const hipError_t error = hipGetLastError();
  const bool is_refused =
      error == hipErrorInvalidConfiguration || error == hipErrorLaunchOutOfResources || error == hipErrorInvalidValue;
  return is_refused ? hipGetErrorString(error) : "";
}

inline bool is_known_to_gpu(const void* address) {
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, address) == hipSuccess) return attributes.devicePointer != nullptr;
  static_cast<void>(hipGetLastError());
  return false;
}

#else

#ifdef KOKKOS_ENABLE_SYCL
inline Gpu ask_gpu() {
  namespace info = sycl::info::device;
  const sycl::device device = ExecutionSpace().sycl_queue().get_device();
  const auto total_bytes = static_cast<std::size_t>(device.get_info<info::global_mem_size>());
  // Kokkos turns a block's dimensions round, so its last is SYCL's first.
  Gpu gpu{device.get_info<info::name>(),
          "",
          static_cast<int>(device.get_info<info::max_work_group_size>()),
          static_cast<int>(device.get_info<info::max_work_item_sizes<3>>()[0]),
          {static_cast<std::size_t>(device.get_info<info::global_mem_cache_size>()), total_bytes, total_bytes}};
  if (device.has(sycl::aspect::ext_intel_device_info_uuid))
    gpu.id = hexadecimal(device.get_info<sycl::ext::intel::info::device::uuid>());
  if (device.has(sycl::aspect::ext_intel_free_memory))
    gpu.memory.free_bytes = device.get_info<sycl::ext::intel::info::device::free_memory>();
  return gpu;
}
inline bool is_known_to_gpu(const void* address) {
  return sycl::get_pointer_type(address, ExecutionSpace().sycl_queue().get_context()) != sycl::usm::alloc::unknown;
}
#else
static_assert(!on_gpu, "teamtune knows the CUDA, HIP and SYCL back ends and those for CPUs");
inline Gpu ask_gpu() { return {}; }
inline bool is_known_to_gpu(const void* /*address*/) { return false; }
#endif

/// These throw where they refuse.
inline std::string take_gpu_refusal() { return {}; }

#endif

/// Fills in the device of a back end that has its name. Kokkos must be running.
TEAMTUNE_RARE inline void add_device(Backend& backend) {
  using Policy = Kokkos::TeamPolicy<>;
  const Gpu gpu = ask_gpu();
  backend.gpu = on_gpu && gpu.name.empty() ? unnamed_device(backend.name) : gpu.name;
  backend.gpu_id = gpu.id;
  backend.concurrency = ExecutionSpace().concurrency();
  backend.vector_length_max = on_gpu ? Policy::vector_length_max() : 1;
  backend.team_threads_max = on_gpu ? gpu.team_threads_max : backend.concurrency;
  backend.block_depth_max = gpu.block_depth_max;
  backend.scratch_max = {static_cast<std::size_t>(Policy::scratch_size_max(0)),
                         static_cast<std::size_t>(Policy::scratch_size_max(1))};
  backend.device_bytes = static_cast<double>(gpu.memory.total_bytes);
}

}  // namespace teamtune::detail
