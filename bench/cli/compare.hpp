#pragma once

#include "cli/arguments.hpp"

namespace teamtune {

int compare_command(CLI::App& app, const Arguments& arguments);
int gate_command(CLI::App& app, const Arguments& arguments);

}  // namespace teamtune
