#include "mpi/rules/plain_call.hpp"

#include "launch/exchange/variant.hpp"
#include "mpi/rules/collective_call.hpp"
#include "mpi/rules/rule.hpp"
#include "mpi/world.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {

PlainCall::PlainCall(std::string collective, std::int64_t bytes)
    : collective_(std::move(collective)),
      bytes_(bytes),
      count_(static_cast<int>(bytes / element_bytes(collective_))),
      is_reduction_(element_bytes(collective_) > 1) {
  // A pointer must not be null, even to no bytes.
  out_.resize(1 + (bytes * (sends_to_each(collective_) ? world().size() : 1)));
  in_.resize(1 + (bytes * (receives_from_each(collective_) ? world().size() : 1)));
}

int PlainCall::run(MPI_Comm comm) {
  MPI_Datatype type = is_reduction_ ? MPI_DOUBLE : MPI_BYTE;
  return call_collective(collective_, {out_.data(), count_, type}, {in_.data(), count_, type}, MPI_SUM, 0, comm);
}

void PlainCall::rewrite() {
  if (static_cast<double>(bytes_) >= rewrite_from_bytes) rewrite_lines({.data = out_.data(), .bytes = out_.size()});
}

}  // namespace teamtune
