#include "run/command/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "launch/space.hpp"
#include "run/command/rule.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

bool is_range(std::string_view item) {
  const std::size_t colon = item.find(':');
  return colon != std::string_view::npos && parse_number(item.substr(0, colon)) &&
         parse_number(item.substr(colon + 1, item.find(':', colon + 1) - colon - 1));
}

// A number only if the program would get the same text back.
Value as_typed(std::string_view item) {
  std::string text;
  for (std::size_t i = 0; i < item.size(); ++i)
    text += item[i += item.substr(i).starts_with("\\,") || item.substr(i).starts_with("\\:") ? 1 : 0];
  const auto number = parse_number(text);
  return number && Value(*number).text() == text ? Value(*number) : Value(text);
}

std::vector<Value> values_of(const std::string& name, std::string_view item) {
  if (!is_range(item)) return {as_typed(item)};
  const AxisKind kind = item.find('.') == std::string_view::npos ? AxisKind::count : AxisKind::number;
  return parse_axis_values({.name = name, .kind = kind, .values = {}}, item);
}

}  // namespace

Axis command_axis(const std::string& name, std::string_view list) {
  if (printable(list) != list) throw InputError(fmt::format("axis {}: a value is not UTF-8 text on one line", name));
  Axis axis{.name = name, .kind = AxisKind::text, .values = {}};
  std::set<Value> seen;
  for (std::size_t start = 0, end = 0; end <= list.size(); ++end) {
    if (end < list.size() && (list[end] != ',' || list.substr(0, end).ends_with('\\'))) continue;
    for (Value& value : values_of(name, trim(list.substr(start, end - start)))) {
      if (seen.insert(value).second) axis.values.push_back(std::move(value));
    }
    if (axis.values.size() > max_axis_values)
      throw InputError(fmt::format("axis {}: more than the limit of {} values", name, max_axis_values));
    start = end + 1;
  }
  return axis;
}

Space command_space(const std::vector<Axis>& axes, const std::vector<std::string>& rules, int cores) {
  if (count_combinations(axes) > max_configs_per_problem)
    throw InputError(fmt::format("the axes make more than the limit of {} configs", max_configs_per_problem));
  const std::vector<Rule> parsed(rules.begin(), rules.end());
  Space space;
  for (Settings& config : combinations(axes)) {
    Settings values{{"cores", cores}};
    values.update(config);
    Candidate& candidate = space.emplace_back(Candidate{.config = std::move(config)});
    for (const Rule& rule : parsed) {
      if (!rule.allows(values)) candidate.skip_reason = "ruled out by --where " + rule.text();
    }
  }
  if (const Candidate& first = space.front(); !first.skip_reason.empty())
    throw InputError(fmt::format("the default, {}, is {}; each axis's first value is its default", first.config.text(),
                                 first.skip_reason));
  return space;
}

}  // namespace teamtune
