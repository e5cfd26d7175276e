#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace teamtune {

/// The problems numbered `index` modulo `count`.
struct Shard {
  int index = 0;
  int count = 1;
};

/// The part of a run that one kind of worker does.
enum class Stage : std::uint8_t {
  all,
  team,
  /// Team workloads dealt out to MPI ranks, each of which supervises a worker of its own.
  spread,
  mpi,
};

/// What `sweep`, `tune` or `check` was asked to do.
struct RunOptions {  // NOLINT(clang-analyzer-optin.performance.Padding): there is one, and it is grouped by meaning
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
  std::vector<std::string> kokkos_flags;

  /// Zero when not given.
  int ranks = 0;
  std::vector<std::string> launcher;
  Shard shard;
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

  // The rest is set by the supervisor.
  Stage stage = Stage::all;
  /// This rank's part of a spread stage.
  Shard share;
  /// The world that an MPI stage must have; zero for whatever the launcher gives.
  int stage_ranks = 0;
  /// When the budget ends, in seconds of the system clock, and how many problems later stages have.
  double deadline = 0;
  std::size_t later_problems = 0;
  int earlier_workers = 0;
  bool terminal = false;
  int ranks_on_node = 1;
  bool oversubscribed = false;

  /// Whether --ranks, --axis or a table says how many ranks to run.
  bool names_ranks() const;
  std::filesystem::path journal() const { return out / "journal.jsonl"; }
  /// Where a dying worker leaves the cause.
  std::filesystem::path fault_note() const { return out / ".fault"; }
};

/// What was asked for, in words, for the journal.
std::string command_line(const RunOptions& options);

/// The options as one argument for a worker, which so needs neither the config file nor the same defaults.
std::string pack(const RunOptions& options);
RunOptions unpack(const std::string& text);

}  // namespace teamtune
