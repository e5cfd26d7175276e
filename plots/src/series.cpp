#include "series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "hardware.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/text.hpp"
#include "table/findings.hpp"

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

bool was_stopped_early(const Result& result) {
  return !result.entry && result.record->finished.empty() && result.record->abandoned.empty();
}

// Of one problem's results, oldest first.
Result newest_of(std::vector<Result> results) {
  Result newest = std::move(results.back());
  results.pop_back();
  std::erase_if(results, [](const Result& result) { return !result.entry; });
  if (was_stopped_early(newest) && !results.empty()) return newest_of(std::move(results));
  newest.earlier = std::move(results);
  return newest;
}

void keep_newest(Series& series) {
  std::map<std::pair<std::vector<Value>, std::string>, std::vector<Result>> by_problem;
  for (Result& result : std::exchange(series.latest, {})) {
    const Settings& problem = result.record->id.problem;
    by_problem[{sort_key(problem), problem.key()}].push_back(std::move(result));
  }
  for (auto& [key, results] : by_problem) series.latest.push_back(newest_of(std::move(results)));
}

// A file's name without its folders.
Settings without_folders(Settings problem) {
  for (const auto& [name, value] : Settings(problem)) {
    constexpr std::size_t long_path = 32;
    const std::string text = value.text();
    if (const auto slash = text.rfind('/'); slash != std::string::npos && text.size() > long_path)
      problem.set(name, "…" + text.substr(slash));
  }
  return problem;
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
  std::set<std::string> keys;
  std::set<std::string> short_keys;
  for (const Result* result : results) {
    keys.insert(result->record->id.problem.key());
    short_keys.insert(without_folders(result->record->id.problem).key());
  }
  const auto label_of = [&](const Settings& values) {
    return problem_label(keys.size() == short_keys.size() ? without_folders(values) : values, results.front()->roles);
  };
  const std::string shared_label = label_of(shared);
  for (Result* result : results) {
    Settings own = result->record->id.problem;
    for (const auto& [name, value] : shared) own.erase(name);
    if (!own.empty()) workload.shared = shared_label;
    result->label = own.empty() ? shared_label : label_of(own);
  }
}

// Different texts stay different, and a browser leaves the result as it is in an address.
std::string for_link(std::string_view text) { return percent_encoded(text, "_-."); }

// As in "/gemv/rows=8,cols=9". The machine follows only where another has the same problem.
void set_anchors(WorkloadResults& workload) {
  std::set<std::string> taken;
  for (Series& series : workload.series) {
    for (Result& result : series.latest) {
      std::vector<std::string> parts;
      for (const auto& [axis, value] : result.record->id.problem)
        parts.push_back(for_link(axis) + '=' + for_link(value.text()));
      result.anchor = fmt::format("{}/{}", anchor_of(workload.name), fmt::join(parts, ","));
      if (!taken.insert(result.anchor).second) result.anchor += '/' + for_link(series.hardware);
    }
  }
}

}  // namespace

std::vector<const Result*> latest_results(std::span<const WorkloadResults> workloads) {
  std::vector<const Result*> results;
  for (const WorkloadResults& workload : workloads) {
    for (const Series& series : workload.series) {
      for (const Result& result : series.latest) results.push_back(&result);
    }
  }
  return results;
}

std::string anchor_of(std::string_view workload) { return '/' + for_link(workload); }

std::vector<const Result*> most_notable(const Series& series, std::size_t limit) {
  auto results = those_where(series.latest, [](const Result&) { return true; });
  std::ranges::stable_sort(results, std::greater<>(), [](const Result* result) {
    const auto& entry = result->entry;
    if (!entry || !entry->speedup) return std::pair(HUGE_VAL, 0.0);
    return std::pair(gain_of(entry), entry->contender ? entry->contender->speedup.value : 0);
  });
  results.resize(std::min(limit, results.size()));
  return results;
}

double largest_gain(const WorkloadResults& workload) {
  double gain = 1;
  for (const Result* result : latest_results({&workload, 1})) gain = std::max(gain, gain_of(result->entry));
  return gain;
}

std::string exact_size(const Value& bytes) {
  const std::string rounded = format_bytes(bytes.number());
  std::string compact = rounded;
  std::erase_if(compact, [](char letter) { return letter == ' ' || letter == 'B'; });
  return parse_number(compact) == bytes.number() ? rounded : bytes.text() + " B";
}

std::string problem_label(const Settings& problem, const Roles& roles) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : problem)
    parts.push_back(name + '=' + (name == roles.size_axis && value.is_integer() ? exact_size(value) : value.text()));
  return printable(fmt::to_string(fmt::join(parts, " ")));
}

std::string date_of(const ReportedRun& run) {
  std::string date = run.journal->started().substr(0, 16);
  std::ranges::replace(date, 'T', ' ');
  return printable(date);
}

std::vector<const ReportedRun*> oldest_first(const std::vector<ReportedRun>& runs) {
  auto by_date = those_where(runs, [](const ReportedRun&) { return true; });
  std::ranges::stable_sort(by_date, {}, [](const ReportedRun* run) { return run->journal->started(); });
  return by_date;
}

std::vector<WorkloadResults> group_results(const std::vector<ReportedRun>& runs) {
  std::vector<WorkloadResults> workloads;
  std::map<std::string, std::vector<Ceiling>> ceilings;
  for (std::size_t number = 0; const ReportedRun* dated : oldest_first(runs)) {
    const ReportedRun& run = *dated;
    std::map<std::string, std::string> names;
    for (const Machine& machine : run.journal->machines()) {
      const std::string& name = names[machine.id] = name_among(runs, *run.journal, machine);
      std::ranges::copy(ceilings_of(*run.journal, machine.id), std::back_inserter(ceilings[name]));
    }
    const std::string stamp = printable(date_of(run) + ' ' + run.name);
    for (const ProblemRecord& record : run.journal->problems()) {
      auto& series = find_or_add(workloads, &WorkloadResults::name, record.id.workload).series;
      find_or_add(series, &Series::hardware, names.at(record.id.machine))
          .latest.push_back({.record = &record,
                             .machine = &run.journal->machine(record.id.machine),
                             .hardware = names.at(record.id.machine),
                             .roles = roles_of(record),
                             .entry = make_entry(*run.journal, record),
                             .label = {},
                             .run = stamp,
                             .run_number = number});
    }
    ++number;
  }
  for (WorkloadResults& workload : workloads) {
    for (Series& series : workload.series) {
      series.ceilings = ceilings[series.hardware];
      keep_newest(series);
    }
    label_problems(workload);
    set_anchors(workload);
    workload.number = &workload - workloads.data();
  }
  return workloads;
}

}  // namespace teamtune::plots
