#include "output/profile/launch_ways.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "platform/launch_description.hpp"
#include "platform/process/source_lines.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"

namespace teamtune {
namespace {

using KernelId = std::pair<std::int64_t, std::int64_t>;

bool is_way(const Counted& counted) { return counted.row.kind == counters::Kind::way && counted.row.count > 0; }

// The policy and source that each description stands for.
std::map<std::string, LaunchWay> read_descriptions(const Counts& counts) {
  std::map<std::string, LaunchWay> ways;
  for (const Counted& counted : counts.rows) {
    if (is_way(counted)) ways[counted.name];
  }
  std::vector<CallStack> stacks;
  for (auto& [text, way] : ways) {
    LaunchDescription description = LaunchDescription::from(text);
    way.policy = description.policy;
    if (!description.file.empty()) way.source = source_text(description.file, description.line);
    stacks.push_back(std::move(description.stack));
  }
  const std::vector<std::string> lines = source_lines(stacks);
  auto line = lines.begin();
  for (auto& [text, way] : ways) {
    way.source = printable(line->empty() ? way.source : *line);
    ++line;
  }
  return ways;
}

// A site and a launch that is none may share a label. The second then counts as a way of which nothing is known.
void add_unknown_ways(const Counts& counts, std::map<KernelId, std::vector<LaunchWay>>& ways) {
  std::map<std::pair<KernelId, int>, std::int64_t> left_over;
  for (const Counted& counted : counts.rows) {
    const counters::Row& row = counted.row;
    if (counted.is_kernel()) left_over[{{row.first, counters::name_id(counted.name)}, counted.rank}] += row.count;
    if (is_way(counted)) left_over[{{row.first, row.second}, counted.rank}] -= row.count;
  }
  std::map<KernelId, std::int64_t> most;
  for (const auto& [where, launches] : left_over) most[where.first] = std::max(most[where.first], launches);
  for (auto& [kernel, known] : ways) {
    if (most[kernel] > 0) known.push_back({.launches = most[kernel]});
  }
}

}  // namespace

std::string LaunchWay::size_text() const {
  const auto text = [&](const counters::Sizes::Extents& extents) {
    return fmt::to_string(fmt::join(std::span(extents).first(std::min<std::size_t>(sizes.rank, extents.size())), "x"));
  };
  return sizes.least == sizes.most ? text(sizes.least) : text(sizes.least) + " to " + text(sizes.most);
}

LaunchWays::LaunchWays(const Counts& counts) {
  const std::map<std::string, LaunchWay> described = read_descriptions(counts);
  const auto key_of = [&](const Counted* counted) {
    const LaunchWay& way = described.at(counted->name);
    const auto details = counted->details_as<counters::Way>();
    return std::tuple(counted->row.first, counted->row.second, way.policy, way.source, details.sizes.rank, details.gpu);
  };
  for (const auto& group : grouped(those_where(counts.rows, is_way), key_of)) {
    const Counted& some = *group.front();
    LaunchWay way = described.at(some.name);
    way.gpu = some.details_as<counters::Way>().gpu;
    std::map<int, std::int64_t> by_rank;
    for (const Counted* counted : group) {
      way.sizes.add(counted->details_as<counters::Way>().sizes);
      way.launches = std::max(way.launches, by_rank[counted->rank] += counted->row.count);
    }
    ways_[{some.row.first, some.row.second}].push_back(std::move(way));
  }
  add_unknown_ways(counts, ways_);
  for (auto& [kernel, ways] : ways_) std::ranges::stable_sort(ways, std::greater<>(), &LaunchWay::launches);
}

std::span<const LaunchWay> LaunchWays::of(const Spent& kernel) const {
  const auto found = ways_.find({kernel.first, counters::name_id(kernel.kokkos_name)});
  return found != ways_.end() ? std::span(found->second) : std::span<const LaunchWay>();
}

LaunchWay LaunchWays::common_to(const Spent& kernel) const {
  const std::span<const LaunchWay> ways = of(kernel);
  if (ways.empty()) return {};
  const auto shared = [&](const auto& part_of) {
    const auto first = part_of(ways.front());
    return std::ranges::all_of(ways, [&](const LaunchWay& way) { return part_of(way) == first; }) ? first
                                                                                                  : decltype(first)();
  };
  // Without the choices that follow it.
  const std::string policy_name =
      shared([](const LaunchWay& way) { return way.policy.substr(0, way.policy.find(' ')); });
  const std::string policy = shared([](const LaunchWay& way) { return way.policy; });
  LaunchWay common{.policy = policy.empty() ? policy_name : policy,
                   .source = shared([](const LaunchWay& way) { return way.source; }),
                   .gpu = {.registers = shared([](const LaunchWay& way) { return way.gpu.registers; }),
                           .block_threads = shared([](const LaunchWay& way) { return way.gpu.block_threads; }),
                           .occupancy = shared([](const LaunchWay& way) { return way.gpu.occupancy; })},
                   .launches = kernel.count};
  if (!policy_name.empty() && shared([](const LaunchWay& way) { return way.sizes.rank; }) > 0) {
    for (const LaunchWay& way : ways) common.sizes.add(way.sizes);
  }
  return common;
}

}  // namespace teamtune
