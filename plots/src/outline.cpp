#include "outline.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <teamtune/escape.hpp>

#include "config_charts.hpp"
#include "curve_charts.hpp"
#include "exchange_charts.hpp"
#include "heat_map.hpp"
#include "workload_charts.hpp"

namespace teamtune {
namespace plots {
namespace {

constexpr std::size_t max_curves = 8;

void add_chart(std::vector<Chart>& charts, MaybeChart chart) {
  if (chart) charts.push_back(std::move(*chart));
}

// Those that the opening table links to, and others from all sizes.
std::set<const Result*> problems_to_draw(const Series& series, std::size_t max_problems) {
  const auto notable = most_notable(series, std::min(most_opening_problems, max_problems));
  std::set<const Result*> chosen(notable.begin(), notable.end());
  std::vector<const Result*> others;
  for (const Result& result : series.latest) {
    if (!chosen.contains(&result)) others.push_back(&result);
  }
  for (const Result* result : thinned(others, max_problems - chosen.size())) chosen.insert(result);
  return chosen;
}

SeriesCharts charts_of(const std::string& workload, const Series& series, std::size_t max_problems) {
  SeriesCharts drawn{.series = &series, .subject = {workload, series.hardware}, .charts = {}, .problems = {}};
  const std::vector<Curve> curves = curves_of(series);
  for (const Curve& curve : thinned(curves, max_curves)) {
    for (const auto draw : {latency_and_bandwidth, gain_over_default, break_even_by_size})
      add_chart(drawn.charts, draw(curve));
  }
  if (!drawn.charts.empty())
    drawn.charts.front().caption += shown_of(std::min(max_curves, curves.size()), curves.size(), "sets of curves");
  for (const auto draw : {winners_by_problem, times_by_run}) add_chart(drawn.charts, draw(series));

  for (const Result* result : problems_to_draw(series, max_problems)) {
    const Subject subject{workload + ' ' + problem_label(result->record->id.problem, result->roles), series.hardware};
    auto& charts =
        drawn.problems.emplace_back(ProblemCharts{.result = result, .subject = subject, .charts = {}}).charts;
    for (const auto draw : {heat_map, stage_times, hidden_communication, spare_costs, axis_effects, search_progress})
      add_chart(charts, draw(*result));
  }
  return drawn;
}

}  // namespace

std::vector<WorkloadCharts> outline_of(const std::vector<WorkloadResults>& workloads) {
  std::size_t series_count = 1;
  for (const WorkloadResults& workload : workloads) series_count += workload.series.size();
  const std::size_t max_problems = std::clamp<std::size_t>(400 / series_count, 2, 30);
  std::vector<WorkloadCharts> outline;
  for (const WorkloadResults& workload : workloads) {
    const std::string name = printable(workload.name);
    WorkloadCharts& drawn =
        outline.emplace_back(WorkloadCharts{.workload = &workload, .subject = {name, ""}, .charts = {}, .series = {}});
    add_chart(drawn.charts, machines_side_by_side(workload));
    for (const Series& series : workload.series) drawn.series.push_back(charts_of(name, series, max_problems));
  }
  return outline;
}

}  // namespace plots

std::vector<SpecFile> chart_specs(const std::vector<ReportedRun>& runs) {
  using namespace plots;
  std::vector<SpecFile> files;
  std::map<std::string, int> uses;
  const auto add = [&](const std::vector<Chart>& charts, const Subject& subject) {
    for (const Chart& chart : charts) {
      std::string name = file_name(chart, subject);
      if (const int use = ++uses[name]; use > 1) name += fmt::format("--{}", use);
      files.push_back({.name = name, .text = dump(standalone(chart, subject), 1) + '\n'});
    }
  };
  const auto workloads = group_results(runs);
  for (const WorkloadCharts& drawn : outline_of(workloads)) {
    add(drawn.charts, drawn.subject);
    for (const SeriesCharts& series : drawn.series) {
      add(series.charts, series.subject);
      for (const ProblemCharts& problem : series.problems) add(problem.charts, problem.subject);
    }
  }
  return files;
}

}  // namespace teamtune
