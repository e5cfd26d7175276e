#include "platform/host.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "journal/machine.hpp"
#include "platform/cgroup.hpp"
#include "platform/runtime.hpp"
#include "platform/system_file.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

std::string cpu_info(std::string_view field) {
  const std::string line = line_after("/proc/cpuinfo", field);
  return line.empty() ? line : std::string(trim(std::string_view(line).substr(1)));
}

// An Arm core's part number names its design, which chips as unlike as Grace and Graviton4 have in common. Firmware
// may name the chip; otherwise its owner does, as each cloud has chips of its own.
std::string arm_chip() {
  const std::string implementer = cpu_info("CPU implementer");
  if (implementer.empty()) return {};
  std::string chip = line_after("/sys/devices/soc0/soc_id");
  if (chip.empty()) chip = line_after("/sys/class/dmi/id/sys_vendor");
  return fmt::format("{}{} r{}p{}{}{}]", chip_details_mark, implementer,
                     std::strtol(cpu_info("CPU variant").c_str(), nullptr, 0), cpu_info("CPU revision"),
                     chip.empty() ? "" : ", ", chip);
}

std::string read_cpu_model() {
  const std::string name = cpu_info("model name");
  if (!name.empty()) return name + arm_chip();
  // Most Arm kernels give no model name.
  utsname system{};
  ::uname(&system);
  return fmt::format("{} part{}{}", system.machine, line_after("/proc/cpuinfo", "CPU part"), arm_chip());
}

}  // namespace

std::string cpu_model() {
  // The kernel is slow to list a node of many CPUs.
  static const auto& model = *new std::string(read_cpu_model());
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
