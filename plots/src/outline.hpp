#pragma once

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

struct ProblemCharts {
  const Result* result;
  std::vector<Chart> charts;
};

struct SeriesCharts {
  const Series* series;
  std::vector<Chart> charts;
  /// Of many problems, only some.
  std::vector<ProblemCharts> problems;
};

struct WorkloadCharts {
  const WorkloadResults* workload;
  std::vector<Chart> charts;
  std::vector<SeriesCharts> series;
};

/// Every chart of the report, in its place. However large the runs, there are few enough to open at once.
std::vector<WorkloadCharts> outline_of(const std::vector<WorkloadResults>& workloads);

}  // namespace teamtune::plots
