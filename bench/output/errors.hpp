#pragma once

// How an exception becomes a message and an exit status.

#include <exception>
#include <string>

namespace teamtune {

/// 2 for the user's input, and otherwise 3.
int exit_status_of(const std::exception& error);

std::string message_of(const std::exception& error);
/// After what is waiting for stdout.
void print_error(const std::exception& error);

}  // namespace teamtune
