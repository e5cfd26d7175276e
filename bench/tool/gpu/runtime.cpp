#include "runtime.hpp"

#include <dlfcn.h>

#include <array>
#include <string>
#include <string_view>

namespace teamtune::tool {
namespace {

// Where the two runtimes differ: the place of `numRegs` among a function's attributes, in ints, and the numbers of the
// device's attributes.
struct Vendor {
  const char* prefix;
  std::size_t registers_place;
  int warp_size;
  int threads_of_multiprocessor;
};
constexpr Vendor cuda{.prefix = "cuda", .registers_place = 7, .warp_size = 10, .threads_of_multiprocessor = 39};
constexpr Vendor hip{.prefix = "hip", .registers_place = 8, .warp_size = 87, .threads_of_multiprocessor = 57};

Dl_info object_with(const void* address) {
  Dl_info object{};
  return address != nullptr && ::dladdr(address, &object) != 0 ? object : Dl_info();
}

}  // namespace

// Python loads a runtime where RTLD_NEXT does not look, and two libraries may each have their own.
GpuRuntime::GpuRuntime(const void* caller, const char* name) : is_hip_(std::string_view(name).starts_with("hip")) {
  if (const char* file = object_with(caller).dli_fname) library_ = ::dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  const void* const found = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
  if (found == nullptr || object_with(found).dli_fbase == object_with(&cuda).dli_fbase) library_ = RTLD_NEXT;
  launch_ = reinterpret_cast<Launch*>(::dlsym(library_, name));
}

template <class... Arguments>
bool GpuRuntime::call(const char* name, Arguments... arguments) const {
  void* const function = ::dlsym(library_, (std::string((is_hip_ ? hip : cuda).prefix) + name).c_str());
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

counters::GpuUse GpuRuntime::use_of(const void* kernel, int block_threads, std::size_t shared_bytes) const {
  const Vendor& vendor = is_hip_ ? hip : cuda;
  // Several times as large as any version's.
  alignas(std::max_align_t) std::array<int, 256> attributes{};
  int device = 0;
  int warp = 0;
  int most_threads = 0;
  int blocks = 0;
  if (!call("FuncGetAttributes", attributes.data(), kernel) || !call("GetDevice", &device) ||
      !call("DeviceGetAttribute", &warp, vendor.warp_size, device) ||
      !call("DeviceGetAttribute", &most_threads, vendor.threads_of_multiprocessor, device) ||
      !call("OccupancyMaxActiveBlocksPerMultiprocessor", &blocks, kernel, block_threads, shared_bytes)) {
    // The program must not take our error for its own.
    call("GetLastError");
    return {};
  }
  if (warp <= 0 || most_threads <= 0) return {};
  const int warps = (block_threads + warp - 1) / warp;
  return {.registers = attributes.at(vendor.registers_place),
          .block_threads = block_threads,
          .occupancy = static_cast<double>(blocks * warps * warp) / most_threads};
}

}  // namespace teamtune::tool
