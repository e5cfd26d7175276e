#include "platform/host.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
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

std::vector<int> by_core(std::vector<int> cpus) {
  std::map<int, double> first_sibling;
  for (const int cpu : cpus)
    first_sibling[cpu] =
        leading_number(line_after(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)));
  std::ranges::stable_sort(cpus, {}, [&](int cpu) { return first_sibling[cpu]; });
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

std::size_t host_cache_bytes() {
  std::map<std::string, double> kibibytes_by_sharers;
  for (const int cpu : usable_cpus()) {
    for (int index = 4; index >= 0; --index) {
      const std::filesystem::path cache = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}", cpu, index);
      if (!std::filesystem::exists(cache)) continue;
      kibibytes_by_sharers[line_after(cache / "shared_cpu_list")] = leading_number(line_after(cache / "size"));
      break;
    }
  }
  double bytes = 0;
  for (const auto& [sharers, kibibytes] : kibibytes_by_sharers) bytes += 1024 * kibibytes;
  // Virtual machines may report no caches, or a share of one.
  return static_cast<std::size_t>(std::max(bytes, 0x1p25));
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace teamtune
