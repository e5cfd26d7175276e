#include "outline.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>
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

SeriesCharts charts_of(const Series& series, std::size_t max_problems) {
  SeriesCharts drawn{.series = &series, .charts = {}, .problems = {}};
  const std::vector<Curve> curves = curves_of(series);
  for (const Curve& curve : thinned(curves, max_curves)) {
    for (const auto draw : {latency_and_bandwidth, gain_over_default, break_even_by_size})
      add_chart(drawn.charts, draw(curve));
  }
  if (!drawn.charts.empty())
    drawn.charts.front().caption += shown_of(std::min(max_curves, curves.size()), curves.size(), "sets of curves");
  for (const auto draw : {winners_by_problem, times_by_run}) add_chart(drawn.charts, draw(series));

  std::vector<const Result*> results(series.latest.size());
  std::ranges::transform(series.latest, results.begin(), [](const Result& result) { return &result; });
  for (const Result* result : thinned(results, max_problems)) {
    auto& charts = drawn.problems.emplace_back(ProblemCharts{.result = result, .charts = {}}).charts;
    for (const auto draw : {heat_map, stage_times, hidden_communication, spare_costs, axis_effects, search_progress})
      add_chart(charts, draw(*result));
  }
  return drawn;
}

std::string slug(std::string_view text) {
  constexpr std::size_t max_length = 150;
  std::string name;
  for (const unsigned char letter : text.substr(0, max_length)) {
    if (letter < 128 && std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  return name.ends_with('-') ? name.substr(0, name.size() - 1) : name;
}

}  // namespace

std::vector<WorkloadCharts> outline_of(const std::vector<WorkloadResults>& workloads) {
  std::size_t series_count = 1;
  for (const WorkloadResults& workload : workloads) series_count += workload.series.size();
  const std::size_t max_problems = std::clamp<std::size_t>(400 / series_count, 2, 30);
  std::vector<WorkloadCharts> outline;
  for (const WorkloadResults& workload : workloads) {
    WorkloadCharts& drawn = outline.emplace_back(WorkloadCharts{.workload = &workload, .charts = {}, .series = {}});
    add_chart(drawn.charts, machines_side_by_side(workload));
    for (const Series& series : workload.series) drawn.series.push_back(charts_of(series, max_problems));
  }
  return outline;
}

}  // namespace plots

std::vector<SpecFile> chart_specs(const std::vector<ReportedRun>& runs) {
  using namespace plots;
  std::vector<SpecFile> files;
  std::map<std::string, int> uses;
  const auto add = [&](const std::vector<Chart>& charts, const std::string& subject, const std::string& hardware) {
    const std::string caption = hardware.empty() ? subject : subject + " on " + hardware;
    for (const Chart& chart : charts) {
      std::string name = slug(subject + ' ' + chart.title);
      if (const int use = ++uses[name]; use > 1) name += fmt::format("--{}", use);
      files.push_back({.name = name, .text = dump(standalone(chart, caption), 1) + '\n'});
    }
  };
  const auto workloads = group_results(runs);
  for (const WorkloadCharts& drawn : outline_of(workloads)) {
    const std::string name = printable(drawn.workload->name);
    add(drawn.charts, name, "");
    for (const SeriesCharts& series : drawn.series) {
      add(series.charts, name, series.series->hardware);
      for (const ProblemCharts& problem : series.problems)
        add(problem.charts, name + ' ' + problem_label(problem.result->record->id.problem, problem.result->roles),
            series.series->hardware);
    }
  }
  return files;
}

}  // namespace teamtune
