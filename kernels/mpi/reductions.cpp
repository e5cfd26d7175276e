// Collectives that combine doubles. `bytes` is what one rank contributes, or in reduce_scatter_block what it gets.

#include <algorithm>

#include "mpi/messages.hpp"

namespace teamtune::kernels {

/// What reducing every rank's data gives, from element `first` on.
auto reduced_data(int ranks, bool maximum, std::int64_t first = 0) {
  return [=](int round, std::int64_t offset, double* result, std::int64_t count) {
    std::fill_n(result, count, 0.0);
    for (int rank = 0; rank < ranks; ++rank) {
      for (std::int64_t i = 0; i < count; ++i) {
        const double value = static_cast<int>(pattern(rank, round, first + offset + i));
        result[i] = maximum ? std::max(result[i], value) : result[i] + value;
      }
    }
  };
}

void tune_allreduce(MpiProblem& problem, bool maximum) {
  const auto count = static_cast<int>(problem.size("bytes") / 8);
  const Buffer<double> mine("teamtune::allreduce::mine", count);
  const Buffer<double> result("teamtune::allreduce::result", count);
  problem.source(mine.view(), DataOf{problem.rank()});
  problem.expect(result.view(), reduced_data(problem.ranks(), maximum));
  problem.moves_bytes(problem.size("bytes"));
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, mine.outgoing(), result.incoming(), count, MPI_DOUBLE,
                                   maximum ? MPI_MAX : MPI_SUM));
}

void allreduce(MpiProblem& problem) { tune_allreduce(problem, problem.text("op") == "max"); }

TEAMTUNE_COLLECTIVE_WORKLOAD(allreduce)
    .describe("MPI_Allreduce of doubles")
    .choice("op", {"sum", "max"})
    .derive(require_whole_doubles)
    .memory(message_buffers(4));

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
  problem.source(mine.view(), DataOf{problem.rank()});
  if (is_root) problem.expect(result.view(), reduced_data(problem.ranks(), false));
  problem.moves_bytes(problem.size("bytes"));
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Reduce, MPI_Ireduce, mine.outgoing(), result.incoming(), count,
                                            MPI_DOUBLE, MPI_SUM, 0))
                   .one_way());
}

TEAMTUNE_COLLECTIVE_WORKLOAD(reduce)
    .describe("MPI_Reduce of doubles to rank 0")
    .derive(require_whole_doubles)
    .memory(message_buffers(4));

void reduce_scatter_block(MpiProblem& problem) {
  const auto count = static_cast<int>(problem.size("bytes") / 8);
  const Buffer<double> mine("teamtune::reduce_scatter_block::mine", std::int64_t{count} * problem.ranks());
  const Buffer<double> result("teamtune::reduce_scatter_block::result", count);
  problem.source(mine.view(), DataOf{problem.rank()});
  problem.expect(result.view(), reduced_data(problem.ranks(), false, std::int64_t{count} * problem.rank()));
  problem.moves_bytes(problem.size("bytes") * problem.ranks());
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, mine.outgoing(),
                                   result.incoming(), count, MPI_DOUBLE, MPI_SUM));
}

TEAMTUNE_COLLECTIVE_WORKLOAD(reduce_scatter_block)
    .describe("MPI_Reduce_scatter_block of doubles")
    .derive(require_whole_doubles)
    .memory(message_buffers(1, 3));

}  // namespace teamtune::kernels
