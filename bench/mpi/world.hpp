#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <teamtune/detail/mpi_library.hpp>
#include <teamtune/detail/peers.hpp>
#include <vector>

#include "platform/launched.hpp"

namespace teamtune {

using detail::check_mpi;
using detail::Communicator;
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
class World final : public detail::Peers {
 public:
  /// Throws InputError when the launcher belongs to another MPI library, and so started separate worlds of one.
  /// A launcher that has lost its way leaves ranks waiting for ever, so starting and ending MPI each get a limit, which
  /// follows from the timeout of a sample.
  explicit World(double timeout_seconds = 10);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override;

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  MPI_Comm comm() const { return control_; }

  /// With more ranks than cores, a rank that spins keeps the one it waits for off the core.
  void yield_while_waiting(bool yield) { yield_ = yield; }

  void barrier() const override;
  void maximum(double* values, std::size_t count) const override;
  void broadcast_bytes(void* data, int bytes, int root) const override;
  /// The text of the lowest rank that has one; empty when none has.
  std::string first_text(std::string text) const;
  /// Runs `step`, and throws on every rank if it throws on any: the same message, as a Skip, InputError or RunError.
  void together(const std::function<void()>& step) const;

 private:
  void wait(MPI_Request& request) const;

  MPI_Comm control_ = MPI_COMM_NULL;
  double limit_seconds_;
  int rank_ = 0;
  int size_ = 1;
  bool yield_ = false;
};

/// The World that exists now.
World& world();

/// Makes a World that outlasts the command, and any exception from it. exit() does not end it.
World& start_world(double timeout_seconds = 10);

/// Ends the World, if there is one. Call it when all is said and flushed: it lets the other ranks leave.
void end_world();

}  // namespace teamtune
