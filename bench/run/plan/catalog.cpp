#include "run/plan/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "launch/declare.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

void check_declaration(const Workload& workload) {
  std::set<std::string> names;
  for (const auto* axes : {&workload.spec().problem_axes, &workload.spec().config_axes}) {
    for (const Axis& axis : *axes) {
      if (axis.values.empty() && !axis.optional)
        throw InputError(fmt::format("workload {} declares axis {} with no values", workload.name(), axis.name));
      if (!names.insert(axis.name).second)
        throw InputError(
            fmt::format("workload {} has both a problem and a config axis named {}", workload.name(), axis.name));
      if (axis.kind == AxisKind::text || (axis.kind == AxisKind::choice && axis.choices.empty())) continue;
      for (const Value& value : axis.values) parse_axis_values(axis, value.text());
    }
  }
  require_config(workload.spec(), workload.spec().default_launch);
}

}  // namespace

std::vector<const Workload*> sorted_workloads() {
  std::vector<const Workload*> all;
  for (const Workload& workload : workloads()) {
    check_declaration(workload);
    all.push_back(&workload);
  }
  std::ranges::sort(all, {}, &Workload::name);
  if (const auto twice = std::ranges::adjacent_find(all, {}, &Workload::name); twice != all.end()) {
    throw InputError(fmt::format("two workloads are named {}", (*twice)->name()));
  }
  std::ranges::stable_sort(all, {}, [](const Workload* workload) { return workload->spec().family; });
  return all;
}

std::vector<const Workload*> select_workloads(const std::vector<std::string>& names) {
  std::vector<const Workload*> all = sorted_workloads();
  if (all.empty()) throw InputError("this program has no workloads; register one with TEAMTUNE_WORKLOAD");
  if (names.empty()) return all;
  std::vector<const Workload*> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Workload::name);
    if (found == all.end())
      throw InputError(fmt::format("unknown workload '{}'; {}", name, suggest(name, all, &Workload::name)));
    if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
  }
  return chosen;
}

}  // namespace teamtune
