#pragma once

#include "cli/arguments.hpp"

namespace teamtune {

int sweep_command(CLI::App& app, const Arguments& arguments);
int tune_command(CLI::App& app, const Arguments& arguments);
int check_command(CLI::App& app, const Arguments& arguments);

}  // namespace teamtune
