#pragma once

// A command's ranks may be on other hosts, where teamtune has only its agent and one folder that all see.

#include <filesystem>
#include <map>

#include "platform/node/private_folder.hpp"
#include "platform/node/run_rules.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

/// Those of one run.
class Hosts {
 public:
  /// Every rank must see `parent`. Throws RunError.
  explicit Hosts(const std::filesystem::path& parent) : folder_(parent) {}

  const std::filesystem::path& folder() const { return folder_.path(); }

  /// run_process, with the variables and the rules sent to every rank, and with nothing left on any host afterwards.
  /// Throws InputError when a rank cannot see the folder, and RunError when one was not reached or a host was lost. The
  /// run then says nothing about the command.
  Exit run(const CommandLine& command, const std::vector<int>& cpus, ProcessOptions options, RunRules rules = {}) const;

  /// For a command that is run in another way: what has its ranks say that they were reached, and the check of that.
  RunRules roll_call() const;
  void require_every_rank() const;

  /// As RunFiles::written, for the folders that other hosts have for themselves. A path starts with its host's name.
  std::map<std::filesystem::path, std::filesystem::path> written() const;
  /// Gives each host those that are new to it.
  void publish() const;

 private:
  void settle(const Exit& exit, std::set<std::string> lost) const;

  PrivateFolder folder_;
};

/// Rules that give teamtune's own ranks the settings of Kokkos, OpenMP and MPI that this process has.
RunRules settings_for_workers();

}  // namespace teamtune
