#pragma once

// Launchers whose ranks are started by a daemon, which is no part of the run and so has no view to pass on.

#include "programs.hpp"

namespace teamtune::view {

/// Has Slurm's daemon start env, which gets the view and then starts the task.
long start_srun(const Starter& starter, const char* real, Words arguments, Words environment);

/// Where in ssh's arguments the remote command starts; zero when there is none.
std::size_t find_remote_command(Words arguments);

/// The shell command that gives the view to those after it.
struct Exports : Path {
  Exports();
};

}  // namespace teamtune::view
