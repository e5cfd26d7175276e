#pragma once

#include "runtime/measure/request.hpp"

namespace teamtune {

/// Runs the request's application, which tunes or checks its own sites, as often as that takes. Writes the outputs,
/// prints the summary and returns the exit status.
int run_application(Request request);

}  // namespace teamtune
