// Collectives. `bytes` is what one rank contributes, or in alltoall what it sends to each rank.

#include <algorithm>

#include "mpi/messages.hpp"

namespace teamtune::kernels {

/// What reducing every rank's data gives.
auto reduced_data(int ranks, bool maximum) {
  return [=](int round, std::int64_t i) {
    double result = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const double value = pattern(rank, round, i);
      result = maximum ? std::max(result, value) : result + value;
    }
    return result;
  };
}

void tune_allreduce(MpiProblem& problem, bool maximum) {
  const auto count = static_cast<int>(problem.size("bytes") / 8);
  const Buffer<double> mine("teamtune::allreduce::mine", count);
  const Buffer<double> result("teamtune::allreduce::result", count);
  problem.source(mine.view(), data_of(problem.rank()));
  problem.expect(result.view(), reduced_data(problem.ranks(), maximum));
  problem.moves_bytes(problem.size("bytes"));
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, mine.outgoing(), result.incoming(), count, MPI_DOUBLE,
                                   maximum ? MPI_MAX : MPI_SUM));
}

void allreduce(MpiProblem& problem) { tune_allreduce(problem, problem.text("op") == "max"); }

TEAMTUNE_WORKLOAD(allreduce)
    .describe("MPI_Allreduce of doubles")
    .sizes("bytes", message_sizes())
    .choice("op", {"sum", "max"})
    .quick(quick_message_sizes())
    .derive(require_whole_doubles)
    .memory(message_buffers(4))
    .algorithms("allreduce");

void overlap(MpiProblem& problem) { tune_allreduce(problem, false); }

TEAMTUNE_WORKLOAD(overlap)
    .describe("how much of an allreduce hides behind a kernel")
    .sizes("bytes", {4 << 10, 256 << 10, 2 << 20})
    .quick({{{"bytes", 256 << 10}}})
    .derive(require_whole_doubles)
    .memory(message_buffers(4))
    .overlap();

void reduce(MpiProblem& problem) {
  const auto count = static_cast<int>(problem.size("bytes") / 8);
  const bool is_root = problem.rank() == 0;
  const Buffer<double> mine("teamtune::reduce::mine", count);
  const Buffer<double> result("teamtune::reduce::result", is_root ? count : 0);
  problem.source(mine.view(), data_of(problem.rank()));
  if (is_root) problem.expect(result.view(), reduced_data(problem.ranks(), false));
  problem.moves_bytes(problem.size("bytes"));
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Reduce, MPI_Ireduce, mine.outgoing(), result.incoming(), count,
                                            MPI_DOUBLE, MPI_SUM, 0))
                   .one_way());
}

TEAMTUNE_WORKLOAD(reduce)
    .describe("MPI_Reduce of doubles to rank 0")
    .sizes("bytes", message_sizes())
    .quick(quick_message_sizes())
    .derive(require_whole_doubles)
    .memory(message_buffers(4))
    .algorithms("reduce");

void bcast(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const bool is_root = problem.rank() == 0;
  const Bytes data("teamtune::bcast::data", bytes);
  if (is_root) problem.source(data.view(), data_of(0));
  problem.expect(data.view(), data_of(0));
  problem.moves_bytes(bytes);
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Bcast, MPI_Ibcast, is_root ? data.outgoing() : data.incoming(), bytes,
                                            MPI_BYTE, 0))
                   .one_way());
}

TEAMTUNE_WORKLOAD(bcast)
    .describe("MPI_Bcast from rank 0")
    .sizes("bytes", message_sizes())
    .quick(quick_message_sizes())
    .derive(require_message_size)
    .memory(message_buffers(1))
    .algorithms("bcast");

/// A part from each rank, which sent it from `offset` in its own data.
Bytes expect_from_all(MpiProblem& problem, const std::string& label, std::int64_t offset) {
  const std::int64_t bytes = problem.size("bytes");
  Bytes all(label, bytes * problem.ranks());
  for (int rank = 0; rank < problem.ranks(); ++rank)
    problem.expect(all.part(rank * bytes, bytes).view(), data_of(rank, offset));
  problem.moves_bytes(bytes * problem.ranks());
  return all;
}

void allgather(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const Bytes mine("teamtune::allgather::mine", bytes);
  problem.source(mine.view(), data_of(problem.rank()));
  const Bytes all = expect_from_all(problem, "teamtune::allgather::all", 0);
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Allgather, MPI_Iallgather, mine.outgoing(), bytes, MPI_BYTE, all.incoming(),
                                   bytes, MPI_BYTE));
}

TEAMTUNE_WORKLOAD(allgather)
    .describe("MPI_Allgather")
    .sizes("bytes", message_sizes())
    .quick(quick_message_sizes())
    .derive(require_message_size)
    .memory(message_buffers(1, 1))
    .algorithms("allgather");

void alltoall(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const Bytes out("teamtune::alltoall::out", std::int64_t{bytes} * problem.ranks());
  problem.source(out.view(), data_of(problem.rank()));
  const Bytes in = expect_from_all(problem, "teamtune::alltoall::in", std::int64_t{bytes} * problem.rank());
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, out.outgoing(), bytes, MPI_BYTE, in.incoming(), bytes,
                                   MPI_BYTE));
}

TEAMTUNE_WORKLOAD(alltoall)
    .describe("MPI_Alltoall")
    .sizes("bytes", message_sizes())
    .quick(quick_message_sizes())
    .derive(require_message_size)
    .memory(message_buffers(0, 2))
    .algorithms("alltoall");

}  // namespace teamtune::kernels
