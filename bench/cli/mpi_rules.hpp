#pragma once

// What `export` and `run` do with a table's MPI algorithms.

#include <CLI/CLI.hpp>
#include <teamtune/lookup.hpp>

#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

void add_rules_launcher_option(CLI::App& app, std::string& launcher);

/// Proves the rules afresh, writes them to `out` or beside the table, and prints the environment that loads them.
void export_mpi_rules(const std::string& path, const std::string& launcher, const std::string& out);

/// The environment for a command, after proving the rules if that has not been done. Whatever stands in the way gives
/// a warning, and the library's own choices.
Variables mpi_rules_for(const CommandLine& command, const std::vector<TableRow>& table, const std::string& path,
                        const std::string& launcher);

}  // namespace teamtune
