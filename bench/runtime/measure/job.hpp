#pragma once

#include <string>
#include <teamtune/lookup.hpp>
#include <teamtune/workload.hpp>
#include <unordered_map>
#include <vector>

#include "table/facts.hpp"

namespace teamtune {

/// One workload's part of a run.
struct Job {
  const Workload* workload;
  std::vector<Settings> problems{};
  /// The config axes that the user replaced.
  std::vector<Axis> replaced{};
  /// The problem axes that were given as LOW:HIGH:auto. Of the problems that differ only in those, some are left out.
  std::vector<std::string> open_axes{};
  /// A digest of what is asked of each problem.
  std::string request{};
  /// Its place among the workloads asked for. Counting on from there deals small workloads to different shards.
  std::size_t position = 0;
  /// For `check`: the table's entries, by their problem's key.
  std::unordered_map<std::string, std::vector<TableRow>> entries{};

  bool needs_world() const { return workload->spec().family == Family::mpi; }
  /// The ranks that run one of its problems together; zero when one process runs it without MPI.
  int ranks_of(const Settings& problem) const {
    return needs_world() ? static_cast<int>(problem.at("ranks").number()) : 0;
  }
};

}  // namespace teamtune
