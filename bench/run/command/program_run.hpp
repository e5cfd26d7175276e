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
  /// None when the run failed, or printed no figure.
  std::optional<RunTimes> times{};
  /// Why a pattern finds no figure, or no results that can be compared.
  std::string fault{};
  /// What its sites have reported.
  std::vector<SiteEvent> events{};
};

/// Runs the command on files of its own and with our input, and reads what it printed. Throws Stopped.
ProgramRun run_program(const CommandLine& command, const Request& request, const Patterns& patterns,
                       PrivateFiles& files, ProcessOptions options);

/// Throws InputError under a launcher, which belongs in the command.
void require_one_teamtune(const std::string& command);

}  // namespace teamtune
