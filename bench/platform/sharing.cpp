#include "platform/sharing.hpp"

#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>

#include "platform/cgroup.hpp"

namespace teamtune {

Sharers sharers_of(std::string_view thing, const Peers& peers) {
  // By name, since a library built without shared memory puts each rank alone in MPI_COMM_TYPE_SHARED.
  utsname system{};
  ::uname(&system);
  const auto mine = static_cast<double>(std::hash<std::string>()(fmt::format("{} {}", system.nodename, thing)));
  std::vector<double> all(peers.size());
  all.at(peers.rank()) = mine;
  peers.maximum(all.data(), all.size());
  return {.count = static_cast<int>(std::ranges::count(all, mine)),
          .place = static_cast<int>(std::count(all.begin(), all.begin() + peers.rank(), mine))};
}

CpuShare share_cpus(std::vector<int> cpus, const Peers& peers) {
  const Sharers sharers = sharers_of(fmt::format("{}", cpus), peers);
  const auto each = std::ssize(cpus) / sharers.count;
  if (each > 0) {
    const auto first = cpus.begin() + (each * sharers.place);
    cpus = std::vector<int>(first, first + each);
  }
  const CpuQuota quota = cpu_quota();
  const double paid_for = std::floor(quota.cpus / sharers_of(quota.group, peers).count);
  const double least = -peers.largest(-std::min(static_cast<double>(each), paid_for));
  return {.cpus = cpus, .least = static_cast<int>(least)};
}

}  // namespace teamtune
