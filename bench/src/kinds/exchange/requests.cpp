#include "kinds/exchange/requests.hpp"

#include <numeric>

#include "platform/world.hpp"

namespace teamtune {

Requests::Requests(const std::vector<Operation>& operations, const Variant& variant, MPI_Comm comm, int partitions)
    : operations_(operations), variant_(variant), comm_(comm), partitions_(partitions) {
  if (variant.is_blocking()) return;
  for (const Operation& operation : operations) {
    for (const Operation::Request& request : operation.requests) calls_.push_back(&request);
  }
  handles_.assign(calls_.size(), MPI_REQUEST_NULL);
}

int Requests::partitions_of(const Operation::Request& request) const { return std::gcd(request.count, partitions_); }

void Requests::initialize() {
  if (!variant_.keeps_requests()) return;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    const Operation::Request& call = *calls_[i];
    check_mpi(variant_.calls == Variant::Calls::partitioned ? call.partitioned(comm_, partitions_of(call), &handles_[i])
                                                            : call.persistent(comm_, &handles_[i]));
  }
}

void Requests::start() {
  if (variant_.is_blocking()) {
    for (const Operation& operation : operations_) check_mpi(operation.blocking(comm_));
    return;
  }
  // One by one, because MPI_Startall may reorder, and messages with one tag must match in order.
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    check_mpi(variant_.keeps_requests() ? MPI_Start(&handles_[i]) : calls_[i]->nonblocking(comm_, &handles_[i]));
  }
#if MPI_VERSION >= 4
  if (variant_.calls != Variant::Calls::partitioned) return;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    if (calls_[i]->sends) check_mpi(MPI_Pready_range(0, partitions_of(*calls_[i]) - 1, handles_[i]));
  }
#endif
}

// Here and below never MPI_Testall, on which MPICH aborts for persistent collective and partitioned requests.
void Requests::poke() {
  int done = 0;
  for (MPI_Request& handle : handles_) check_mpi(MPI_Test(&handle, &done, MPI_STATUS_IGNORE));
}

void Requests::complete() {
  for (MPI_Request& handle : handles_) {
    if (variant_.polls) {
      for (int done = 0; done == 0;) check_mpi(MPI_Test(&handle, &done, MPI_STATUS_IGNORE));
    } else {
      check_mpi(MPI_Wait(&handle, MPI_STATUS_IGNORE));
    }
  }
}

void Requests::free() {
  for (MPI_Request& handle : handles_) {
    if (handle != MPI_REQUEST_NULL) check_mpi(MPI_Request_free(&handle));
  }
}

}  // namespace teamtune
