#pragma once

// A command that is run many times, and cut off, must not harm the user's files. So each run gets a copy-on-write view
// of them from the library in bench/tool/view.

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "platform/node/private_folder.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/file_options.hpp"
#include "platform/process/hosts.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

class RunFiles;

/// Where runs keep their files: the results folder if there is one, else the working directory. Throws RunError.
std::filesystem::path home_of_runs(const std::filesystem::path& own_folder);

/// It must outlive its runs. It has nothing on disk but what they have.
class PrivateFiles {
 public:
  /// Throws InputError for a command that the view cannot reach, and removes what a killed teamtune has left.
  /// `own_folder` is the results folder, if there is one. Runs share its journal.jsonl, and its names that start with
  /// .teamtune- too. Each run gets `rules`, besides those of its view.
  PrivateFiles(const std::vector<CommandLine>& commands, const FileOptions& options,
               const std::filesystem::path& own_folder, RunRules rules = {});

  /// Throws RunError.
  std::unique_ptr<RunFiles> begin_run();

  /// Without one, the files that runs create stay as the latest run left them, so that should be a whole and plain one.
  bool has_view() const { return options_.wants_view(); }

 private:
  friend class RunFiles;

  void require_reach(const CommandLine& command);

  FileOptions options_;
  std::filesystem::path own_folder_;
  /// Those that are the same for all runs.
  RunRules rules_;
  std::set<std::filesystem::path> reached_programs_;
  /// What has been published, or named in a note.
  std::set<std::filesystem::path> settled_;
  Daemons daemons_;
  bool has_run_ = false;
};

/// One run's view. Several may be alive at once, and destroying one throws its files away.
class RunFiles {
 public:
  explicit RunFiles(PrivateFiles& files);

  /// Hosts::run in this view, until all that the command started has ended. Throws InputError if it tried to start a
  /// program that the view cannot reach, and RunError if it failed on a full disk.
  Exit run(const CommandLine& command, const std::vector<int>& cpus, ProcessOptions options);

  /// Each regular file that the run created or rewrote and left: the user's path, and where its content is now.
  std::map<std::filesystem::path, std::filesystem::path> written() const;

  /// Moves what the run created to the user's paths, but never over anything, and notes on stderr which existing files
  /// it changed only for itself. Throws RunError.
  void publish();

 private:
  PrivateFiles& files_;
  Hosts hosts_;
  /// All nodes see the first.
  std::vector<std::unique_ptr<PrivateFolder>> folders_;
  RunRules rules_;
};

}  // namespace teamtune
