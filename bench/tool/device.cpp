#include "device.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <array>

#include "platform/gpu_driver.hpp"

namespace teamtune::tool {

// The first GPU stands for the node's.
std::string gpu_name(std::string_view back_end) {
  std::array<char, 256> name{};
  if (const auto driver = find_gpu_driver(back_end)) driver->device_name(name.data(), name.size() - 1, 0);
  return name.front() != 0 ? name.data() : unnamed_device(back_end);
}

int host_threads() {
  if (void* ask = ::dlsym(RTLD_DEFAULT, "omp_get_max_threads")) return reinterpret_cast<int (*)()>(ask)();
  cpu_set_t cpus;
  return ::sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace teamtune::tool
