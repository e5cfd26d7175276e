#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace teamtune {

/// Adds --config, which reads the command's other options from a TOML file. Keys stand at the top or under [COMMAND],
/// and an [axis] table holds one axis a key. The axes go to the hidden option --file-axis, so that --axis can
/// override them one by one. A bad file is an InputError that names the line.
void add_config_option(CLI::App& app, const std::string& command);

}  // namespace teamtune
