#include "platform/sharing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "platform/cgroup.hpp"
#include "support/launched.hpp"

namespace teamtune {

namespace {

double number_for(std::string_view thing) { return static_cast<double>(std::hash<std::string_view>()(thing)); }

std::vector<double> numbers_of_all(double mine, const Peers& peers) {
  std::vector<double> all(peers.size());
  all.at(peers.rank()) = mine;
  peers.maximum(all.data(), all.size());
  return all;
}

}  // namespace

Sharers ranks_naming(std::string_view thing, const Peers& peers) {
  const double mine = number_for(thing);
  const std::vector<double> all = numbers_of_all(mine, peers);
  return {.count = static_cast<int>(std::ranges::count(all, mine)),
          .place = static_cast<int>(std::count(all.begin(), all.begin() + peers.rank(), mine))};
}

// By name, here and below, since a library built without shared memory puts each rank alone in MPI_COMM_TYPE_SHARED.
int count_nodes(const Peers& peers) {
  const std::vector<double> all = numbers_of_all(number_for(HostName().view()), peers);
  return static_cast<int>(std::set(all.begin(), all.end()).size());
}

Sharers sharers_of(std::string_view thing, const Peers& peers) {
  return ranks_naming(fmt::format("{} {}", HostName().view(), thing), peers);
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
