#pragma once

#include <sched.h>

#include <teamtune/detail/mpi_library.hpp>
#include <teamtune/detail/peers.hpp>

namespace teamtune::detail {

/// The data goes by nonblocking calls, which no rule governs.
class MpiPeers : public virtual Peers {
 public:
  explicit MpiPeers(MPI_Comm comm) : comm_(comm) {}

  MPI_Comm comm() const { return comm_; }
  int rank() const override { return rank_in(comm_); }
  int size() const override { return size_of(comm_); }

  /// With more ranks than cores, a rank that spins keeps the one it waits for off the core.
  void yield_while_waiting(bool yield) { yield_ = yield; }

  // The blocking barrier lets ranks go closer together.
  void barrier() const override { yield_ ? complete(MPI_Ibarrier) : check_mpi(MPI_Barrier(comm_)); }

  void maximum(double* values, std::size_t count) const override {
    complete(MPI_Iallreduce, MPI_IN_PLACE, values, static_cast<int>(count), MPI_DOUBLE, MPI_MAX);
  }

  void broadcast_bytes(void* data, int bytes, int root) const override {
    complete(MPI_Ibcast, data, bytes, MPI_BYTE, root);
  }

 protected:
  MPI_Comm comm_;

 private:
  template <class Start, class... Arguments>
  void complete(Start start, Arguments... arguments) const {
    auto request = from_mpi<MPI_Request>(start, arguments..., comm_);
    for (int done = 0; yield_ && done == 0; ::sched_yield()) check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
  }

  bool yield_ = false;
};

}  // namespace teamtune::detail
