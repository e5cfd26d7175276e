#include "device.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <array>

namespace teamtune::tool {

// The first GPU stands for the node's.
std::string gpu_name(std::string_view back_end) {
  void* ask = nullptr;
  if (back_end == "HIP") {
    ask = ::dlsym(RTLD_DEFAULT, "hipDeviceGetName");
  } else if (void* cuda = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    ask = ::dlsym(cuda, "cuDeviceGetName");
  }
  std::array<char, 256> name{};
  if (ask != nullptr) reinterpret_cast<int (*)(char*, int, int)>(ask)(name.data(), name.size() - 1, 0);
  return name.front() != 0 ? name.data() : unnamed_device(back_end);
}

int host_threads() {
  if (void* ask = ::dlsym(RTLD_DEFAULT, "omp_get_max_threads")) return reinterpret_cast<int (*)()>(ask)();
  cpu_set_t cpus;
  return ::sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace teamtune::tool
