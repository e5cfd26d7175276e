#include <fmt/format.h>

#include <map>
#include <set>

#include "charts.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"

namespace teamtune {
namespace plots {
namespace {

void add_chart(std::vector<Chart>& charts, MaybeChart chart, const Subject& subject) {
  if (chart) charts.emplace_back(std::move(*chart)).subject = subject;
}

// Those that the opening table links to, and others from all sizes.
std::set<const Result*> problems_to_draw(const Series& series, std::size_t max_problems) {
  const auto notable = most_notable(series, std::min(most_opening_problems, max_problems));
  std::set<const Result*> chosen(notable.begin(), notable.end());
  const auto others = those_where(series.latest, [&](const Result& result) { return !chosen.contains(&result); });
  for (const Result* result : thinned(others, max_problems - chosen.size())) chosen.insert(result);
  return chosen;
}

void add_charts(Series& series, const std::string& workload, std::size_t max_problems) {
  const Subject subject{workload, series.hardware};
  for (Chart& chart : curve_charts(series)) add_chart(series.charts, std::move(chart), subject);
  for (const auto draw : {winners_by_problem, times_by_run}) add_chart(series.charts, draw(series), subject);
  const auto chosen = problems_to_draw(series, max_problems);
  for (Result& result : series.latest) {
    result.has_panel = chosen.contains(&result);
    if (!result.has_panel) continue;
    const Subject problem{workload + ' ' + problem_label(result.record->id.problem, result.roles), series.hardware};
    for (const auto draw : {heat_map, stage_times, hidden_communication, spare_costs, axis_effects, search_progress})
      add_chart(result.charts, draw(result), problem);
  }
}

}  // namespace

std::vector<WorkloadResults> outline_of(const std::vector<ReportedRun>& runs) {
  std::vector<WorkloadResults> workloads = group_results(runs);
  std::size_t series_count = 1;
  for (const WorkloadResults& workload : workloads) series_count += workload.series.size();
  const std::size_t max_problems = std::clamp<std::size_t>(400 / series_count, 2, 30);
  for (WorkloadResults& workload : workloads) {
    const std::string name = printable(workload.name);
    add_chart(workload.charts, machines_side_by_side(workload), {name, ""});
    for (Series& series : workload.series) add_charts(series, name, max_problems);
  }
  return workloads;
}

}  // namespace plots

std::vector<SpecFile> chart_specs(const std::vector<ReportedRun>& runs) {
  using namespace plots;
  std::vector<SpecFile> files;
  std::map<std::string, int> uses;
  const auto add = [&](const std::vector<Chart>& charts) {
    for (const Chart& chart : charts) {
      std::string name = file_name(chart);
      if (const int use = ++uses[name]; use > 1) name += fmt::format("--{}", use);
      files.push_back({.name = name, .text = dump(standalone(chart), 1) + '\n'});
    }
  };
  for (const WorkloadResults& workload : outline_of(runs)) {
    add(workload.charts);
    for (const Series& series : workload.series) {
      add(series.charts);
      for (const Result& result : series.latest) add(result.charts);
    }
  }
  return files;
}

}  // namespace teamtune
