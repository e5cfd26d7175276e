#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace teamtune {

/// What `sweep` was asked to do.
struct RunOptions {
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

  /// Set by the supervisor: which workers came before this one, and whether progress goes to a terminal.
  int earlier_workers = 0;
  bool terminal = false;

  std::filesystem::path journal() const { return out / "journal.jsonl"; }
  /// Where a dying worker leaves the cause.
  std::filesystem::path fault_note() const { return out / ".fault"; }
};

/// The options as one argument for a worker, which so needs neither the config file nor the same defaults.
std::string pack(const RunOptions& options);
RunOptions unpack(const std::string& text);

}  // namespace teamtune
