// Kernels whose workloads use MPI.

#include <teamtune/communicator.hpp>
#include <teamtune/teamtune.hpp>

#include "misbehave.hpp"

namespace teamtune::test {

struct SetAll {
  Kokkos::View<int*> out;
  int value;

  KOKKOS_FUNCTION void operator()(const Member& team) const { out(team.league_rank()) = value; }
};

// The kernel's value is a sum over the ranks, right only if all of them have this problem and this config.
void tune_global_sum(TeamProblem& problem, MPI_Comm comm) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  problem.found("world", ranks);
  const auto cells = static_cast<int>(problem.size("cells"));
  int sum = cells;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
  const Kokkos::View<int*> out("out", cells);
  problem.verify(out, ranks * cells);
  problem.tune([&](const Config& config) {
    const std::string fault = config.text("fault");
    const bool is_faulty = rank == ranks - 1;
    if (is_faulty && fault == "skip") throw Skip("the last rank declines");
    return team_for(is_faulty && fault == "idle" ? 0 : cells, SetAll{out, sum}).after([=] {
      MPI_Barrier(comm);
      if (is_faulty) misbehave(fault);
    });
  });
}

void global_sum(TeamProblem& problem) { tune_global_sum(problem, communicator(problem)); }
TEAMTUNE_WORKLOAD(global_sum)
    .uses_mpi()
    .sizes("cells", {3, 5})
    .option("fault", {"none", "idle", "skip", "throw", "segfault"});

void forgets_to_ask(TeamProblem& problem) { global_sum(problem); }
TEAMTUNE_WORKLOAD(forgets_to_ask);

void starts_mpi_itself(TeamProblem& problem) {
  int is_initialized = 0;
  MPI_Initialized(&is_initialized);
  if (is_initialized == 0) {
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
  }
  tune_global_sum(problem, MPI_COMM_WORLD);
}
TEAMTUNE_WORKLOAD(starts_mpi_itself).sizes("cells", {3, 5, 7}).option("fault", {"none"});

}  // namespace teamtune::test
