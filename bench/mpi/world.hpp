#pragma once

#include <mpi.h>

#include <string>
#include <teamtune/detail/mpi_peers.hpp>
#include <vector>

#include "support/launched.hpp"

namespace teamtune {

using detail::check_mpi;
using detail::Communicator;
using detail::from_mpi;
using detail::mpi_library;

/// The user's launcher, or for an empty one the library's own, with the number of ranks filled in.
std::vector<std::string> launcher_for(std::vector<std::string> launcher, int ranks);

/// Has `step` called when anything in this process calls MPI_Abort.
void before_mpi_abort(void (*step)());

bool mpi_is_initialized();

/// Ranks fail together, and one message is enough.
bool speaks_for_ranks();

/// For a rank that fails in silence. A launcher may end the job when one rank fails, so the one that speaks needs time
/// to get that far. Ranks that have met do not wait here, since end_world() holds them.
void wait_for_speaker();

/// Keeps MPI initialised, and carries teamtune's own traffic on a communicator of its own.
class World final : public detail::MpiPeers {
 public:
  /// Throws InputError when the launcher belongs to another MPI library, and so started separate worlds of one.
  /// A launcher that has lost its way leaves ranks waiting for ever, so starting and ending MPI each get a limit, which
  /// follows from the timeout of a sample.
  explicit World(double timeout_seconds = 10);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override;

 private:
  double limit_seconds_;
};

/// The World that exists now.
World& world();

/// Makes a World that outlasts the command, and any exception from it. exit() does not end it.
World& start_world(double timeout_seconds = 10);

/// Ends the World, if there is one. Call it when all is said and flushed: it lets the other ranks leave.
void end_world();

}  // namespace teamtune
