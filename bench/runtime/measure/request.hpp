#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "platform/process/figure.hpp"
#include "platform/process/file_options.hpp"

namespace teamtune {

/// The problems numbered `index` modulo `count`.
struct Shard {
  int index = 0;
  int count = 1;
};

/// What the user asked of `sweep`, `tune` or `check`.
struct Request {  // NOLINT(clang-analyzer-optin.performance.Padding): there is one, and it is grouped by meaning
  std::string command;
  std::vector<std::string> workloads;
  /// Each as NAME=VALUES.
  std::vector<std::string> axes;
  std::filesystem::path out;
  std::uint64_t seed = 1;
  double timeout_seconds = 10;
  bool quick = false;
  bool cold_cache = false;
  bool dry_run = false;
  bool retry_failed = false;
  /// Whether the summary has a paragraph for each problem, however many there are.
  bool details = false;
  std::vector<std::string> kokkos_flags;

  /// Zero when not given.
  int ranks = 0;
  std::vector<std::string> launcher;
  Shard shard;
  /// The profile whose collectives, ranks and sizes are the problems.
  std::string profile;
  /// For `tune`. A budget of zero is none.
  double budget_seconds = 0;
  bool random_search = false;
  /// For `check`: the table, how many other configs to try, and by how much one must win.
  std::string table;
  std::size_t challengers = 0;
  double threshold = 0;
  /// Whether `gate` started this, and its pattern for the problems to run.
  bool gated = false;
  std::string filter;

  /// The command after `--`, which takes the place of workloads.
  std::vector<std::string> application;
  /// Whether it has a {name}, so that each sample is a run of it.
  bool tunes_whole_runs = false;
  std::int64_t skipped_launches = 0;
  bool any_team_shape = false;
  bool simd_safe = false;
  bool bitwise = false;
  bool any_results = false;
  /// The relative and the absolute one; empty when not given.
  std::vector<double> tolerance;
  /// What to read from the command's output, and the rules that its configs must meet.
  FigureOptions figure;
  std::string result_from;
  std::vector<std::string> rules;
  bool has_timeout = false;
  FileOptions files;

  /// Whether --ranks, --axis or a table says how many ranks to run.
  bool names_ranks() const;
  /// Whether the size of the world is left to a launcher of the user's own.
  bool launcher_decides() const;
  /// Whether finalists are timed again in fresh workers. `gate` starts its own.
  bool wants_fresh_workers() const { return !quick && !gated && !tunes_whole_runs; }
};

/// What was asked for, in words, for the journal.
std::string command_line(const Request& request);

}  // namespace teamtune
