#pragma once

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

/// The most problems of one series in the opening table.
inline constexpr std::size_t most_opening_problems = 6;

struct ProblemCharts {
  const Result* result;
  Subject subject;
  std::vector<Chart> charts;
};

struct SeriesCharts {
  const Series* series;
  Subject subject;
  std::vector<Chart> charts;
  /// Of many problems, only some.
  std::vector<ProblemCharts> problems;

  bool has_panel(const Result& result) const {
    return std::ranges::count(problems, &result, &ProblemCharts::result) > 0;
  }
};

struct WorkloadCharts {
  const WorkloadResults* workload;
  Subject subject;
  std::vector<Chart> charts;
  std::vector<SeriesCharts> series;
};

/// Every chart of the report, in its place. However large the runs, there are few enough to open at once.
std::vector<WorkloadCharts> outline_of(const std::vector<WorkloadResults>& workloads);

}  // namespace teamtune::plots
