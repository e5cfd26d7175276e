#pragma once

// Each command adds its options to `app`, parses, does its work and returns an exit status.

#include "cli/arguments.hpp"

namespace teamtune {

int profile_command(CLI::App& app, const Arguments& arguments);
int sweep_command(CLI::App& app, const Arguments& arguments);
int tune_command(CLI::App& app, const Arguments& arguments);
int run_under_table_command(CLI::App& app, const Arguments& arguments);
int merge_command(CLI::App& app, const Arguments& arguments);
int table_command(CLI::App& app, const Arguments& arguments);
int lookup_command(CLI::App& app, const Arguments& arguments);
int check_command(CLI::App& app, const Arguments& arguments);
int compare_command(CLI::App& app, const Arguments& arguments);
int gate_command(CLI::App& app, const Arguments& arguments);
int bisect_command(CLI::App& app, const Arguments& arguments);
int history_command(CLI::App& app, const Arguments& arguments);
int report_command(CLI::App& app, const Arguments& arguments);
int replay_command(CLI::App& app, const Arguments& arguments);
int export_command(CLI::App& app, const Arguments& arguments);

}  // namespace teamtune
