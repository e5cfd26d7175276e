#include "series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>

namespace teamtune::plots {
namespace {

template <class Item>
Item& find_or_add(std::vector<Item>& items, std::string Item::* name, const std::string& wanted) {
  const auto found = std::ranges::find(items, wanted, name);
  if (found != items.end()) return *found;
  items.emplace_back().*name = wanted;
  return items.back();
}

// Words first, so that the sizes of one kind of problem stay together.
std::vector<Value> sort_key(const Settings& problem) {
  std::vector<Value> key;
  for (const auto& [name, value] : problem) key.push_back(value);
  std::ranges::stable_partition(key, [](const Value& value) { return !value.is_number(); });
  return key;
}

void set_earlier_apart(Series& series) {
  std::map<std::pair<std::vector<Value>, std::string>, Result> newest;
  std::vector<Result> all = std::exchange(series.latest, {});
  for (Result& result : all | std::views::reverse) {
    const Settings& problem = result.record->id.problem;
    const std::pair key(sort_key(problem), problem.key());
    if (newest.contains(key)) {
      series.earlier.push_back(std::move(result));
    } else {
      newest.emplace(key, std::move(result));
    }
  }
  std::ranges::reverse(series.earlier);
  for (auto& [key, result] : newest) series.latest.push_back(std::move(result));
}

void label_problems(WorkloadResults& workload) {
  std::vector<Result*> results;
  for (Series& series : workload.series) {
    for (Result& result : series.latest) results.push_back(&result);
  }
  Settings shared;
  for (const Settings::Item& item : results.front()->record->id.problem) {
    const auto has_it = [&](const Result* result) {
      const Value* value = result->record->id.problem.find(item.first);
      return value != nullptr && *value == item.second;
    };
    if (std::ranges::all_of(results, has_it)) shared.set(item.first, item.second);
  }
  for (Result* result : results) {
    Settings own = result->record->id.problem;
    for (const auto& [name, value] : shared) own.erase(name);
    if (!own.empty()) workload.shared = problem_label(shared);
    result->label = problem_label(own.empty() ? shared : own);
  }
}

}  // namespace

std::string exact_size(const Value& bytes) {
  const std::string rounded = format_bytes(bytes.number());
  std::string compact = rounded;
  std::erase_if(compact, [](char letter) { return letter == ' ' || letter == 'B'; });
  return parse_number(compact) == bytes.number() ? rounded : bytes.text() + " B";
}

std::string problem_label(const Settings& problem) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : problem)
    parts.push_back(name + '=' + (name == "bytes" && value.is_integer() ? exact_size(value) : value.text()));
  return printable(fmt::to_string(fmt::join(parts, " ")));
}

std::string hardware_name(const Machine& machine) {
  const auto fact = [&](const char* name) { return machine.facts.text_or(name, ""); };
  std::vector<std::string> details{fact("backend")};
  if (fact("gpu").empty()) details.push_back(fact("threads") + (fact("threads") == "1" ? " thread" : " threads"));
  if (!fact("ranks").empty()) details.push_back(fact("mpi"));
  if (machine.facts.number_or("nodes", 1) > 1) details.push_back(fact("nodes") + " nodes");
  if (fact("cache") == "cold") details.emplace_back("cold cache");
  if (fact("sampling") == "quick") details.emplace_back("quick");
  return printable(fmt::format("{} ({})", machine.facts.text_or("gpu", fact("cpu")), fmt::join(details, ", ")));
}

std::string date_of(const ReportedRun& run) {
  std::string date = run.journal->started().substr(0, 16);
  std::ranges::replace(date, 'T', ' ');
  return printable(date);
}

const Measurement* finalist_of(const ProblemRecord& record, const Settings& config) {
  const auto found = std::ranges::find(record.confirmation, config, &Measurement::config);
  return found == record.confirmation.end() ? nullptr : &*found;
}

std::vector<WorkloadResults> group_results(const std::vector<ReportedRun>& runs) {
  std::vector<ReportedRun> by_date = runs;
  std::ranges::stable_sort(by_date, {}, [](const ReportedRun& run) { return run.journal->started(); });
  std::vector<WorkloadResults> workloads;
  std::map<std::string, double> ceilings;
  for (const ReportedRun& run : by_date) {
    std::map<std::string, std::pair<std::string, std::string>> names_by_machine;
    std::set<std::string> builds;
    for (const Machine& machine : run.journal->machines()) builds.insert(machine.facts.text_or("build", ""));
    for (const Machine& machine : run.journal->machines()) {
      const std::string build = builds.size() > 1 ? ", build " + machine.facts.text_or("build", "?") : "";
      names_by_machine[machine.id] = {hardware_name(machine), printable(date_of(run) + ' ' + run.name + build)};
      if (const double triad = triad_bandwidth(*run.journal, machine.id); triad > 0)
        ceilings[hardware_name(machine)] = triad;
    }
    for (const ProblemRecord& record : run.journal->problems()) {
      const auto& [hardware, stamp] = names_by_machine.at(record.id.machine);
      auto& series = find_or_add(workloads, &WorkloadResults::name, record.id.workload).series;
      find_or_add(series, &Series::hardware, hardware)
          .latest.push_back({.record = &record, .entry = make_entry(*run.journal, record), .label = {}, .run = stamp});
    }
  }
  for (WorkloadResults& workload : workloads) {
    for (Series& series : workload.series) {
      series.ceiling = ceilings[series.hardware];
      set_earlier_apart(series);
    }
    label_problems(workload);
  }
  return workloads;
}

}  // namespace teamtune::plots
