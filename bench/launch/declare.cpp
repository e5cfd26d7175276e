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

Value checked_value(const WorkloadSpec& spec, const Axis& axis, const Value& value) {
  const auto has_it = [&](const Settings& shape) {
    const Value* own = shape.find(axis.name);
    return own != nullptr && *own == value;
  };
  const bool is_declared = std::ranges::count(axis.values, value) > 0 || std::ranges::any_of(spec.shapes, has_it) ||
                           std::ranges::any_of(spec.quick_shapes, has_it);
  return is_declared || axis.kind == AxisKind::text ? value : parse_axis_values(axis, value.text()).front();
}

void require_config(const WorkloadSpec& spec, const Settings& config) {
  for (const auto& [name, value] : config) {
    const Axis* axis = find_axis(spec.config_axes, name);
    if (axis == nullptr) {
      std::vector<std::string> known(spec.config_axes.size());
      std::ranges::transform(spec.config_axes, known.begin(), &Axis::name);
      throw InputError(fmt::format("workload {} has no config axis '{}'; {}", spec.name, name, suggest(name, known)));
    }
    if (const Value read = checked_value(spec, *axis, value); read != value)
      throw InputError(fmt::format("workload {}, axis {}: write '{}' as {}", spec.name, name, value.text(),
                                   read.is_number() ? "one number" : read.text()));
  }
}

}  // namespace teamtune
