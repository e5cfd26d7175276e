#include <fmt/format.h>

#include "cli/workloads.hpp"
#include "launch/declare.hpp"
#include "run/plan/catalog.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// The values that run by default, which for a problem axis may come from the workload's shapes.
std::vector<Value> default_values(const Axis& axis, const std::vector<Settings>& shapes) {
  const std::vector<Value> values = values_in(shapes, axis.name);
  return values.empty() ? axis.values : values;
}

std::string joined(const std::vector<Value>& values) {
  std::string text;
  for (const Value& value : values) text += (text.empty() ? "" : ",") + value.text();
  return text;
}

void print_axes(const char* label, const std::vector<Axis>& axes, const std::vector<Settings>& shapes) {
  for (const Axis& axis : axes) {
    std::string note = axis.optional ? "(optional)" : "";
    if (axis.kind == AxisKind::size_or_auto && axis.values.size() == 1) note = " and what the back end offers";
    if (axis.choices.size() > axis.values.size() && axis.name != "scratch")
      note = fmt::format(" (of {})", joined(axis.choices));
    fmt::print("  {:<8} {}={}{}\n", std::exchange(label, ""), axis.name, joined(default_values(axis, shapes)), note);
  }
}

Json encode_axes(const std::vector<Axis>& axes, const std::vector<Settings>& shapes) {
  Json json = Json::object();
  for (const Axis& axis : axes) {
    for (const Value& value : default_values(axis, shapes)) json[axis.name].push_back(encode(value));
  }
  return json;
}

}  // namespace

void list_workloads(bool as_json) {
  Json all = Json::array();
  for (const Workload* workload : sorted_workloads()) {
    const WorkloadSpec& spec = workload->spec();
    if (as_json) {
      all.push_back({{"name", spec.name},
                     {"family", spec.family == Family::team ? "team" : "mpi"},
                     {"kind", kind_of(spec).name()},
                     {"description", spec.description},
                     {"problem_axes", encode_axes(spec.problem_axes, spec.shapes)},
                     {"config_axes", encode_axes(spec.config_axes, {})},
                     {"default", encode(workload->default_config())}});
    } else {
      fmt::print("{}{}{}\n", spec.name, spec.description.empty() ? "" : ": ", spec.description);
      print_axes("problem", spec.problem_axes, spec.shapes);
      print_axes("config", spec.config_axes, {});
      if (!spec.default_launch.empty()) fmt::print("  {:<8} {}\n", "default", spec.default_launch.text());
    }
  }
  if (as_json) fmt::print("{}\n", dump({{"workloads", all}}, 1));
}

}  // namespace teamtune
