#pragma once

#include <sys/types.h>

#include <ctime>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "platform/process/command_line.hpp"

namespace teamtune {

/// A command that runs its further words on a host of a run, or on all nodes of a Slurm job.
struct Way {
  CommandLine words;

  bool is_slurms() const { return std::filesystem::path(words.front()).filename() == "srun"; }
  /// As in "host n07".
  std::string name() const;
};

/// Those that a run's launchers have noted in the hosts' folder.
std::vector<Way> ways_in(const std::filesystem::path& folder);

/// The agent on one errand, by all of these ways at once. It is ended when this is destroyed.
class Visits {
 public:
  Visits(const std::vector<Way>& ways, const char* errand, const std::filesystem::path& folder);
  Visits(const Visits&) = delete;
  Visits& operator=(const Visits&) = delete;
  ~Visits();

  /// Whether each has come back, or has had its time.
  bool are_over();
  /// Waits for that. Returns the names of the ways by which the errand was not done.
  std::set<std::string> failures();

 private:
  std::map<pid_t, std::string> under_way_;
  std::set<std::string> failed_;
  std::time_t start_ = std::time(nullptr);
  double most_seconds_;
};

}  // namespace teamtune
