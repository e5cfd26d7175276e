#pragma once

// Tuning whole runs of a program, which the supervisor times itself.

#include "runtime/measure/request.hpp"

namespace teamtune {

/// Whether the command has a {name}. Throws InputError when its names and the request's axes do not go together.
bool has_command_axes(const Request& request);

/// `tune` or `sweep` for such a command. Returns an exit status.
int run_command(Request request);

}  // namespace teamtune
