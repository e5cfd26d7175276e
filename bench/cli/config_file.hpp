#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace teamtune {

/// What a file says by leaving it out.
struct ConfigFile {
  /// Empty when none was given.
  std::string name;
  /// It has no setting for this command.
  bool is_empty = false;
  /// It has `workloads = []`.
  bool lists_no_workloads = false;
};

/// Adds --config, which reads the command's other options from a TOML file. Keys stand at the top or under [COMMAND],
/// and an [axis] table holds one axis a key. The axes go to the hidden option --file-axis, so that --axis can
/// override them one by one. A bad file is an InputError that names the line. Parsing fills in `facts`.
void add_config_option(CLI::App& app, const std::string& command, ConfigFile& facts);

}  // namespace teamtune
