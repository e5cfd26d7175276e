#include "platform/host.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "platform/cgroup.hpp"
#include "platform/runtime.hpp"
#include "platform/system_file.hpp"
#include "support/cpu_model.hpp"
#include "support/text.hpp"

namespace teamtune {

std::string cpu_model() {
  // The kernel is slow to list a node of many CPUs.
  static const auto& model = *new std::string(detail::read_cpu_name().data());
  return model;
}

std::vector<int> usable_cpus() {
  std::vector<int> cpus = openmp_cpus();
  cpu_set_t mask;
  if (cpus.empty() && ::sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
    }
  }
  return cpus;
}

int whole_cpus() {
  return static_cast<int>(std::max(1.0, std::min(cpu_quota().cpus, static_cast<double>(usable_cpus().size()))));
}

void run_on(const std::vector<int>& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  ::sched_setaffinity(0, sizeof mask, &mask);
}

double available_host_bytes() {
  return std::min(1024 * number_at("/proc/meminfo", "MemAvailable:"), cgroup_headroom());
}

std::optional<double> asked_threads() {
  const auto threads = parse_number(environment("KOKKOS_NUM_THREADS"));
  return threads ? threads : parse_number(environment("OMP_NUM_THREADS"));
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace teamtune
