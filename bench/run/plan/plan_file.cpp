#include "run/plan/plan_file.hpp"

#include "runtime/measure/request_json.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {

namespace {

template <class Item>
Json encode_each(const std::vector<Item>& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(encode(item));
  return json;
}

template <class Item>
std::vector<Item> decode_each(const Json& json, Item (*decode)(const Json&)) {
  std::vector<Item> items;
  for (const Json& item : json) items.push_back(decode(item));
  return items;
}

Json encode_entry(const TableRow& row) {
  return Json::array({encode(row.problem), encode(row.machine), encode(row.best), encode(row.default_config),
                      encode(row.facts), encode_each(row.ties)});
}

TableRow decode_entry(const std::string& workload, const Json& json) {
  return {.workload = workload,
          .problem = decode_settings(json.at(0)),
          .machine = decode_settings(json.at(1)),
          .best = decode_settings(json.at(2)),
          .default_config = decode_settings(json.at(3)),
          .facts = decode_settings(json.at(4)),
          .ties = decode_each(json.at(5), decode_settings)};
}

Json encode_job(const Job& job) {
  Json json{{"workload", job.workload->name()}, {"problems", encode_each(job.problems)},
            {"replaced", Json::object()},       {"request", job.request},
            {"position", job.position},         {"entries", Json::array()},
            {"open_axes", job.open_axes}};
  for (const Axis& axis : job.replaced) json["replaced"][axis.name] = encode_each(axis.values);
  for (const auto& [key, rows] : job.entries) {
    for (const TableRow& row : rows) json["entries"].push_back({{"key", key}, {"row", encode_entry(row)}});
  }
  return json;
}

Job decode_job(const Json& json) {
  const std::string name = json.at("workload");
  const auto workload = std::ranges::find(workloads(), name, &Workload::name);
  if (workload == workloads().end()) throw RunError("the program was replaced during the run, and now lacks " + name);
  Job job{.workload = &*workload,
          .problems = decode_each(json.at("problems"), decode_settings),
          .open_axes = json.at("open_axes"),
          .request = json.at("request"),
          .position = json.at("position")};
  for (const Axis& axis : workload->spec().config_axes) {
    if (json.at("replaced").contains(axis.name))
      job.replaced.emplace_back(axis).values = decode_each(json.at("replaced").at(axis.name), decode_value);
  }
  for (const Json& entry : json.at("entries"))
    job.entries[entry.at("key")].push_back(decode_entry(name, entry.at("row")));
  return job;
}

}  // namespace

std::string pack(const Plan& plan) {
  Json jobs = Json::array();
  for (const Job& job : plan.jobs) jobs.push_back(encode_job(job));
  return dump_plan(Json{{"request", plan.request}, {"jobs", std::move(jobs)}});
}

Plan unpack_plan(const std::string& text) {
  const Json json = Json::parse(text);
  return {.request = json.at("request").get<Request>(), .jobs = decode_each(json.at("jobs"), decode_job)};
}

void write_plan(const std::filesystem::path& folder, const Plan& plan) {
  replace_file(plan_file(folder), [&](std::ostream& out) { out << pack(plan); });
}

}  // namespace teamtune
