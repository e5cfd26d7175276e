#pragma once

#include "cli/gate_commands.hpp"
#include "cli/judging.hpp"

namespace teamtune {

/// The options that `gate` and `bisect` share.
struct GateOptions {
  /// Adds them to `app`, so this must stay where it is until that has parsed.
  explicit GateOptions(CLI::App& app);

  /// Throws InputError for options that do not go together.
  GateMeasure measure(Metric metric) const;
  /// One whole gate, which shows its progress on stderr from the first round on, or only once it takes long.
  Comparison run(GateCommands& commands, const Criteria& criteria, const NameFilter& wanted, bool shows_start) const;

  double budget = 0;
  double min_seconds = 0;
  std::string what;
  FigureOptions figure;
  FileOptions files;
};

}  // namespace teamtune
