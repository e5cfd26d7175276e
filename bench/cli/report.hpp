#pragma once

#include "cli/arguments.hpp"

namespace teamtune {

int report_command(CLI::App& app, const Arguments& arguments);

}  // namespace teamtune
