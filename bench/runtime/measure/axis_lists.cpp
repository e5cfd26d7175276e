#include "runtime/measure/axis_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "support/text.hpp"

namespace teamtune {

AxisLists split_axes(const std::vector<std::string>& arguments) {
  AxisLists lists;
  for (const std::string& argument : arguments) {
    const auto equals = argument.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("--axis takes NAME=V1,V2, not '{}'", argument));
    const std::string name(trim(std::string_view(argument).substr(0, equals)));
    const auto earlier = std::ranges::find(lists, name, &AxisLists::value_type::first);
    if (earlier == lists.end()) {
      lists.emplace_back(name, argument.substr(equals + 1));
    } else {
      earlier->second += ',' + argument.substr(equals + 1);
    }
  }
  return lists;
}

void require_known_axes(const AxisLists& lists, const std::vector<std::string>& known) {
  for (const auto& [name, list] : lists) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("unknown axis '{}'; {}", name, suggest(name, known)));
  }
}

std::vector<std::string> close_open_ranges(const std::vector<Axis>& problem_axes, AxisLists& lists) {
  constexpr std::string_view mark = ":auto";
  std::vector<std::string> names;
  for (auto& [name, list] : lists) {
    const Axis* axis = find_axis(problem_axes, name);
    if (axis == nullptr || axis->kind == AxisKind::text || axis->kind == AxisKind::choice ||
        list.find(mark) == std::string::npos)
      continue;
    if (name == "ranks") throw InputError("axis ranks: each number of ranks is a launch of its own, so list them");
    const std::string ends = list.substr(0, list.find(mark));
    if (trim(list) != trim(ends + std::string(mark)) || ends.find(',') != std::string::npos ||
        std::ranges::count(ends, ':') != 1)
      throw InputError(
          fmt::format("axis {}: an open range has two ends and no other values, as in {}=256:64Ki:auto", name, name));
    const std::string low = ends.substr(0, ends.find(':'));
    const std::string high = ends.substr(ends.find(':') + 1);
    if (parse_axis_values(*axis, high).front() < parse_axis_values(*axis, low).front())
      throw InputError(fmt::format("axis {}: '{}' is not a rising range", name, list));
    list = fmt::format("{}:x2,{}", ends, high);
    names.push_back(name);
  }
  return names;
}

std::vector<Axis> replacements(const std::vector<Axis>& declared, const AxisLists& lists) {
  std::vector<Axis> replaced;
  for (const Axis& axis : declared) {
    const auto list = std::ranges::find(lists, axis.name, &AxisLists::value_type::first);
    if (list == lists.end()) continue;
    replaced.emplace_back(axis).values = parse_axis_values(axis, list->second);
    replaced.back().has_range =
        replaced.back().values.front().is_number() && list->second.find(':') != std::string::npos;
  }
  return replaced;
}

std::string request_digest(const Request& request, const std::vector<Axis>& replaced) {
  std::string asked = request.command;
  if (request.command == "tune")
    asked += fmt::format(" {} {} {}", request.seed, request.budget_seconds, request.random_search);
  for (const Axis& axis : replaced) {
    for (const Value& value : axis.values) asked += Settings{{axis.name, value}}.key();
  }
  return digest(asked);
}

}  // namespace teamtune
