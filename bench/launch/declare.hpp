#pragma once

#include <teamtune/workload.hpp>
#include <vector>

namespace teamtune {

/// Adds an axis, or gives its values to the one of that name, which keeps its kind.
void declare_axis(std::vector<Axis>& axes, Axis axis);

/// The different values that these shapes have on an axis, in their order.
std::vector<Value> values_in(const std::vector<Settings>& shapes, const std::string& axis);

/// A value that the workload itself gives the axis, or one that --axis could. Throws InputError for any other.
Value checked_value(const WorkloadSpec& spec, const Axis& axis, const Value& value);

/// Throws InputError unless each value is one that a config axis of the workload takes.
void require_config(const WorkloadSpec& spec, const Settings& config);

}  // namespace teamtune
