// Tunes an exchange of your own: every rank passes an array to its right. Run: ring_shift sweep --ranks 2

#include <teamtune/mpi.hpp>

void ring_shift(teamtune::MpiProblem& problem) {
  const int rank = problem.rank();
  const int left = (rank + problem.ranks() - 1) % problem.ranks();
  const int right = (rank + 1) % problem.ranks();
  const teamtune::Buffer<double> out("out", problem.size("count"));
  const teamtune::Buffer<double> in("in", problem.size("count"));

  problem.source(out.view(), [=](int round, std::int64_t i) { return teamtune::pattern(rank, round, i); });
  problem.expect(in.view(), [=](int round, std::int64_t i) { return teamtune::pattern(left, round, i); });
  problem.moves_bytes(sizeof(double) * problem.size("count"));
  problem.tune(teamtune::send_receive(out.outgoing(), right, in.incoming(), left));
}

TEAMTUNE_WORKLOAD(ring_shift).sizes("count", {1, 1024, 131072});
