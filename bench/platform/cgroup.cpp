#include "platform/cgroup.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <vector>

#include "platform/system_file.hpp"

namespace teamtune {
namespace {

bool is_listed(const std::string& name, const std::string& list) {
  return (',' + list + ',').find(',' + name + ',') != std::string::npos;
}

// The one hierarchy of version 2 goes by an empty name. Empty when this process is in no such hierarchy.
std::filesystem::path own_group(const std::string& controller) {
  std::ifstream in("/proc/self/cgroup");
  for (std::string number, names, group;
       std::getline(in, number, ':') && std::getline(in, names, ':') && std::getline(in, group);) {
    if (is_listed(controller, names)) return group;
  }
  return {};
}

// This process's group and those above it, since a limit may be set at any level. A container's mount shows only the
// part of a hierarchy that is under its own group.
std::vector<std::filesystem::path> group_folders(const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream mounts("/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream text(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(text), {});
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 4) continue;
    const bool is_version_2 = dash[1] == "cgroup2";
    if (!is_version_2 && (dash[1] != "cgroup" || !is_listed(controller, dash[3]))) continue;
    const auto below = own_group(is_version_2 ? "" : controller).lexically_relative(fields[3]);
    if (below.empty() || *below.begin() == "..") continue;
    folders.emplace_back(fields[4]);
    for (const auto& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

double quota_of(const std::filesystem::path& folder) {
  double quota = number_at(folder / "cpu.cfs_quota_us");
  double period = number_at(folder / "cpu.cfs_period_us");
  std::istringstream(line_after(folder / "cpu.max")) >> quota >> period;
  return quota > 0 && period > 0 ? quota / period : std::numeric_limits<double>::infinity();
}

}  // namespace

double cgroup_headroom() {
  double headroom = std::numeric_limits<double>::infinity();
  for (const auto& folder : group_folders("memory")) {
    const auto stat = folder / "memory.stat";
    const auto limit_to = [&](double limit, double used) {
      if (limit > 0) headroom = std::clamp(limit - used, 0.0, headroom);
    };
    // Shared memory, such as MPI's, is counted with the cached files but cannot be dropped.
    limit_to(number_at(folder / "memory.max"), number_at(stat, "anon ") + number_at(stat, "shmem "));
    const double used = number_at(stat, "total_rss ") + number_at(stat, "total_shmem ");
    limit_to(number_at(folder / "memory.limit_in_bytes"), used);
    // This takes in the groups that a container cannot see.
    limit_to(number_at(stat, "hierarchical_memory_limit "), used);
  }
  return headroom;
}

CpuQuota cpu_quota() {
  CpuQuota tightest;
  for (const auto& folder : group_folders("cpu")) {
    // Each container sees its own group under the same path.
    struct stat status{};
    if (const double cpus = quota_of(folder); cpus < tightest.cpus && ::stat(folder.c_str(), &status) == 0)
      tightest = {.cpus = cpus, .group = std::to_string(status.st_ino)};
  }
  return tightest;
}

}  // namespace teamtune
