#pragma once

#include "cli/arguments.hpp"

namespace teamtune {

int run_under_table_command(CLI::App& app, const Arguments& arguments);

}  // namespace teamtune
