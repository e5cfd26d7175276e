#include "platform/host.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <teamtune/text.hpp>

#include "platform/runtime.hpp"

namespace teamtune {
namespace {

// What follows `prefix` on the first line that starts with it; empty when there is no such line or file.
std::string line_after(const std::filesystem::path& file, std::string_view prefix = "") {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(prefix)) return std::string(trim(std::string_view(line).substr(prefix.size())));
  }
  return {};
}

double leading_number(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

// A batch system may limit memory at any level above this process. Cached files count as free.
double cgroup_headroom() {
  double headroom = std::numeric_limits<double>::infinity();
  for (std::filesystem::path group = line_after("/proc/self/cgroup", "0::/");; group = group.parent_path()) {
    const auto folder = "/sys/fs/cgroup" / group;
    if (const auto limit = parse_number(line_after(folder / "memory.max"))) {
      headroom = std::min(headroom, *limit - leading_number(line_after(folder / "memory.stat", "anon ")));
    }
    if (group.empty()) return headroom;
  }
}

}  // namespace

std::string cpu_model() {
  const std::string line = line_after("/proc/cpuinfo", "model name");
  if (!line.empty()) return std::string(trim(std::string_view(line).substr(1)));
  // Arm kernels give no model name.
  utsname system{};
  ::uname(&system);
  return fmt::format("{} part{}", system.machine, line_after("/proc/cpuinfo", "CPU part"));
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

void run_on(const std::vector<int>& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  ::sched_setaffinity(0, sizeof mask, &mask);
}

double available_host_bytes() {
  return std::min(1024 * leading_number(line_after("/proc/meminfo", "MemAvailable:")), cgroup_headroom());
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace teamtune
