#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/workload.hpp>

#include "launch/bounds_axis.hpp"
#include "launch/declare.hpp"
#include "launch/kind.hpp"
#include "launch/team/space.hpp"

namespace teamtune {
namespace {

// The widest kind that fits the declared values, so that --axis can go beyond them.
AxisKind kind_for(const std::vector<Value>& values) {
  const auto all = [&](auto holds) { return std::ranges::all_of(values, holds); };
  if (all([](const Value& value) { return value.is_integer() && value.number() >= 1; })) return AxisKind::size;
  if (all([](const Value& value) { return value.is_integer() && value.number() >= 0; })) return AxisKind::count;
  if (all([](const Value& value) { return value.is_number() && value.number() > 0; })) return AxisKind::number;
  return AxisKind::choice;
}

// An axis that takes the value of every shape, and has the first by default.
Axis axis_across(const std::vector<Settings>& shapes, const std::string& name) {
  const std::vector<Value> values = values_in(shapes, name);
  Axis axis{
      .name = name, .kind = values.front().is_number() ? kind_for(values) : AxisKind::text, .values = {values.front()}};
  if (axis.kind == AxisKind::choice) axis.choices = values;
  return axis;
}

}  // namespace

Workload& Workload::describe(std::string description) {
  spec_.description = std::move(description);
  return *this;
}

Workload& Workload::ceiling() {
  spec_.is_ceiling = true;
  return *this;
}

Workload& Workload::sizes(std::string name, std::vector<Value> values) {
  declare_axis(spec_.problem_axes, {.name = std::move(name), .kind = AxisKind::size, .values = std::move(values)});
  return *this;
}

Workload& Workload::counts(std::string name, std::vector<Value> values) {
  declare_axis(spec_.problem_axes, {.name = std::move(name), .kind = AxisKind::count, .values = std::move(values)});
  return *this;
}

Workload& Workload::optional_sizes(std::string name) {
  declare_axis(spec_.problem_axes, {.name = std::move(name), .values = {}, .optional = true});
  return *this;
}

Workload& Workload::choices(std::string name, std::vector<Value> values) {
  declare_axis(spec_.problem_axes, {.name = std::move(name), .kind = AxisKind::choice, .values = std::move(values)});
  return *this;
}

Workload& Workload::choice(std::string name, std::vector<Value> values) {
  Axis axis{.name = std::move(name), .kind = AxisKind::choice, .values = {}, .choices = std::move(values)};
  if (!axis.choices.empty()) axis.values = {axis.choices.front()};
  declare_axis(spec_.problem_axes, std::move(axis));
  return *this;
}

Workload& Workload::texts(std::string name, std::vector<Value> values) {
  declare_axis(spec_.problem_axes, {.name = std::move(name), .kind = AxisKind::text, .values = std::move(values)});
  return *this;
}

Workload& Workload::shapes(std::vector<Settings> shapes) {
  for (const Settings& shape : shapes) {
    for (const auto& [name, value] : shape) {
      if (find_axis(spec_.problem_axes, name) == nullptr) spec_.problem_axes.push_back(axis_across(shapes, name));
    }
  }
  spec_.shapes = std::move(shapes);
  return *this;
}

Workload& Workload::quick(std::vector<Settings> shapes) {
  spec_.quick_shapes = std::move(shapes);
  return *this;
}

Workload& Workload::memory(std::function<double(const Settings&)> bytes) {
  spec_.memory = std::move(bytes);
  return *this;
}

Workload& Workload::derive(std::function<void(Settings&)> complete) {
  spec_.derive = std::move(complete);
  return *this;
}

Workload& Workload::option(std::string name, std::vector<Value> values) {
  const AxisKind kind = kind_for(values);
  declare_axis(spec_.config_axes, {.name = std::move(name), .kind = kind, .values = std::move(values)});
  return *this;
}

Workload& Workload::default_launch(const Settings& config) {
  spec_.default_launch.update(config);
  return *this;
}

Workload& Workload::uses_mpi() {
  spec_.family = Family::mpi;
  return find_axis(spec_.problem_axes, "ranks") == nullptr ? sizes("ranks", {1}) : *this;
}

Workload& Workload::needs_ranks(int ranks) {
  spec_.min_ranks = ranks;
  return sizes("ranks", {std::max(2, ranks)});
}

Settings Workload::default_config() const {
  Settings config;
  for (const Axis& axis : spec_.config_axes) config.set(axis.name, axis.values.front());
  config.update(spec_.default_launch);
  return config;
}

void require_int_sizes(const Settings& problem, const std::vector<std::string>& axes) {
  for (const std::string& axis : axes) {
    if (problem.at(axis).number() <= max_int_size) continue;
    throw InputError("axis " + axis + ": " + problem.at(axis).text() +
                     " is too large for memory or for this kernel, whose limit is 1Gi");
  }
}

Workload& detail::add_workload(std::string name, const Kind& kind, std::function<void(const Setup&)> run,
                               bool optimized) {
  WorkloadSpec spec{.name = std::move(name), .run = std::move(run), .optimized = optimized, .kind = &kind};
  kind.declare(spec);
  return workloads().emplace_back(std::move(spec));
}

std::deque<Workload>& workloads() {
  static std::deque<Workload> all;
  return all;
}

Workload& Workload::scratch(std::vector<Value> levels) { return option("scratch", std::move(levels)); }

Workload& Workload::tokens(std::vector<Value> factors) {
  declare_axis(spec_.config_axes, {.name = "token_factor", .kind = AxisKind::number, .values = std::move(factors)});
  return *this;
}

Workload& Workload::launch_bounds() {
  declare_axis(spec_.config_axes, bounds_axis());
  return *this;
}

Workload& Workload::team_policy() {
  for (Axis& axis : policy_axes()) {
    if (find_axis(spec_.config_axes, axis.name) == nullptr) spec_.config_axes.push_back(std::move(axis));
  }
  return *this;
}

}  // namespace teamtune
