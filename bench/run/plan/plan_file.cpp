#include "run/plan/plan_file.hpp"

#include "runtime/measure/request_json.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(TableRow, workload, problem, machine, best, default_config, facts, ties)

void to_json(Json& json, const Job& job) {
  json = {{"workload", job.workload->name()}, {"problems", job.problems}, {"replaced", Json::object()},
          {"request", job.request},           {"position", job.position}, {"entries", Json::array()},
          {"open_axes", job.open_axes}};
  for (const Axis& axis : job.replaced) {
    for (const Value& value : axis.values) json["replaced"][axis.name].push_back(encode(value));
  }
  // As a list, since each new key of an object is compared with all the others.
  for (const auto& entries : job.entries) json["entries"].emplace_back(entries);
}

void from_json(const Json& json, Job& job) {
  const std::string name = json.at("workload");
  const auto workload = std::ranges::find(workloads(), name, &Workload::name);
  if (workload == workloads().end()) throw RunError("the program was replaced during the run, and now lacks " + name);
  job = {.workload = &*workload,
         .problems = json.at("problems"),
         .open_axes = json.at("open_axes"),
         .request = json.at("request"),
         .position = json.at("position")};
  for (Axis axis : workload->spec().config_axes) {
    axis.values.clear();
    for (const Json& value : json.at("replaced").value(axis.name, Json())) axis.values.push_back(decode_value(value));
    if (!axis.values.empty()) job.replaced.push_back(std::move(axis));
  }
  for (const Json& entries : json.at("entries")) entries.at(1).get_to(job.entries[entries.at(0)]);
}

TEAMTUNE_JSON_FIELDS(Plan, request, jobs)

std::string pack(const Plan& plan) { return dump_plan(plan); }

Plan unpack_plan(const std::string& text) { return parse_json(text); }

Plan read_plan(const std::filesystem::path& folder) { return unpack_plan(read_file(plan_file(folder))); }

void write_plan(const std::filesystem::path& folder, const Plan& plan) {
  replace_file(plan_file(folder), [&](std::ostream& out) { out << pack(plan); });
}

}  // namespace teamtune
