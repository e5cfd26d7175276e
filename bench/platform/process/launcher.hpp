#pragma once

#include <string>
#include <vector>

namespace teamtune {

/// Whether {ranks} is anywhere in a launcher.
bool takes_ranks(const std::vector<std::string>& launcher);

/// Whether srun itself started this process, as the only task of its step.
bool is_lone_slurm_task();

/// Removes the launcher's variables, so that MPI_Init in this process makes a world of one.
void forget_launcher();

/// For a process that is about to become any command. Inside a Slurm step, lets it start steps of its own; and under a
/// shell there, keeps it from waiting for ranks that are only more shells.
void make_room_in_step();

/// For a process that is about to become a launcher or a worker: parts it from any launch that it was started in.
void leave_launch();

}  // namespace teamtune
