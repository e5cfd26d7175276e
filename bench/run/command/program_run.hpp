#pragma once

// One run of the user's program, be it a config of a command or an application with sites.

#include <optional>

#include "platform/process/command_line.hpp"
#include "platform/process/private_files.hpp"
#include "platform/process/reading.hpp"
#include "run/command/figure_check.hpp"
#include "runtime/measure/request.hpp"
#include "runtime/site/events.hpp"
#include "verify/program/baseline.hpp"

namespace teamtune {

/// What is read from a run's output.
struct Patterns {
  /// Throws InputError for a bad one.
  explicit Patterns(const Request& request);

  OwnFigure time;
  Pattern result;
};

struct ProgramRun {
  Exit exit;
  Results results;
  /// By its own figure, or else the wall's. None when the pattern finds no figure, and `time_fault` says why.
  std::optional<RunTimes> times{};
  std::string time_fault{};
  /// What --result-from has captured.
  std::vector<std::string> captured{};
  /// What its sites have reported.
  std::vector<SiteEvent> events{};
};

/// Runs the command on files of its own and with our input, and reads what it printed. Throws Stopped.
ProgramRun run_program(const CommandLine& command, const Request& request, const Patterns& patterns,
                       PrivateFiles& files, ProcessOptions options);

/// Throws InputError under a launcher, which belongs in the command.
void require_one_teamtune(const std::string& command);

}  // namespace teamtune
