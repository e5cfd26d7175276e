#include "launch/declare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "support/text.hpp"

namespace teamtune {

void declare_axis(std::vector<Axis>& axes, Axis axis) {
  const auto earlier = std::ranges::find(axes, axis.name, &Axis::name);
  if (earlier == axes.end()) {
    axes.push_back(std::move(axis));
    return;
  }
  const auto was_listed = [&](const Value& value) { return std::ranges::count(earlier->values, value) > 0; };
  if (earlier->kind == AxisKind::choice && earlier->choices.empty() && std::ranges::all_of(axis.values, was_listed))
    earlier->choices = earlier->values;
  earlier->values = std::move(axis.values);
}

std::vector<Value> values_in(const std::vector<Settings>& shapes, const std::string& axis) {
  std::vector<Value> values;
  for (const Settings& shape : shapes) {
    const Value* value = shape.find(axis);
    if (value != nullptr && std::ranges::count(values, *value) == 0) values.push_back(*value);
  }
  return values;
}

Value checked_value(const WorkloadSpec& spec, const Axis& axis, const Value& value) {
  const auto has_it = [&](const std::vector<Value>& values) { return std::ranges::count(values, value) > 0; };
  const bool is_declared = has_it(axis.values) || has_it(values_in(spec.shapes, axis.name)) ||
                           has_it(values_in(spec.quick_shapes, axis.name));
  return is_declared || axis.kind == AxisKind::text ? value : parse_axis_values(axis, value.text()).front();
}

void require_config(const WorkloadSpec& spec, const Settings& config) {
  for (const auto& [name, value] : config) {
    const Axis* axis = find_axis(spec.config_axes, name);
    if (axis == nullptr) {
      throw InputError(fmt::format("workload {} has no config axis '{}'; {}", spec.name, name,
                                   suggest(name, spec.config_axes, &Axis::name)));
    }
    if (const Value read = checked_value(spec, *axis, value); read != value)
      throw InputError(fmt::format("workload {}, axis {}: write '{}' as {}", spec.name, name, value.text(),
                                   read.is_number() ? "one number" : read.text()));
  }
}

}  // namespace teamtune
