#pragma once

// Launchers whose ranks are started by a daemon, which is no part of the run and so has no rules to pass on. They are
// made to start teamtune's agent, which has the rules and variables as its arguments.

#include "programs.hpp"

namespace teamtune::view {

long start_srun(const Starter& starter, const char* real, Words arguments, Words environment);

/// Whether mpiexec is starting its daemon on another host, through ssh or whatever stands in for that.
bool is_remote_launch(const char* path, Words arguments);
long start_remote_shell(const Starter& starter, const char* real, Words arguments, Words environment);

}  // namespace teamtune::view
