// MPI workloads that misbehave on one rank.

#include <fstream>
#include <teamtune/mpi.hpp>

#include "misbehave.hpp"

namespace {
bool is_barrier_false = false;
}

// The late rank listens only briefly for one that has left a barrier. Where one will, it gets all the time it needs.
extern "C" int MPI_Iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  if (is_barrier_false) PMPI_Probe(source, tag, comm, status);
  return PMPI_Iprobe(source, tag, comm, flag, status);
}

namespace teamtune::test {

void faulty_ring(MpiProblem& problem) {
  const int last = problem.ranks() - 1;
  const int left = (problem.rank() + last) % problem.ranks();
  const int right = (problem.rank() + 1) % problem.ranks();
  if (problem.rank() == last) misbehave(problem.text("setup"));
  const Buffer<int> out("out", 8);
  const Buffer<int> in = Buffer<int>("in", 9).part(problem.text("setup") == "past_end" ? 2 : 1, 8);
  problem.source(out.view(), [&](int round, std::int64_t i) { return pattern(problem.rank(), round, i); });
  problem.expect(in.view(), [&](int round, std::int64_t i) { return pattern(left, round, i); });
  problem.tune([&](const Config& config) {
    const std::string fault = config.text("fault");
    const bool is_faulty = problem.rank() == last;
    if (is_faulty && fault == "skip") throw Skip("the last rank declines");
    return Exchange(send_receive(out.outgoing(), right, in.incoming(), left)).after([=] {
      if (is_faulty && fault == "off") Kokkos::deep_copy(in.part(7, 1).view(), 0);
      if (is_faulty && fault == "mpi_abort") {
        MPI_Abort(MPI_COMM_WORLD, 9);
        const std::ofstream trace("abort-returned");
      }
      if (is_faulty) misbehave(fault);
    });
  });
}
TEAMTUNE_WORKLOAD(faulty_ring)
    .choice("setup", {"none", "throw", "past_end"})
    .option("fault", {"none", "off", "skip", "throw", "segfault", "hang", "mpi_abort"});

// The part that arrives starts inside a word, and is checked in several blocks.
void shifted_bytes(MpiProblem& problem) {
  constexpr int size = 20'001;
  const int peer = 1 - problem.rank();
  const Buffer<unsigned char> out("out", size + 16);
  const Buffer<unsigned char> in("in", size);
  problem.source(out.view(), DataOf{problem.rank()});
  problem.expect(in.view(), DataOf{peer, 3});
  problem.tune([&](const Config& config) {
    const std::int64_t count = size - (config.size("start") == 0 ? 1 : 0);
    return send_receive(out.part(std::max<std::int64_t>(3, config.size("start")), count).outgoing(), peer,
                        in.part(0, count).incoming(), peer);
  });
}
TEAMTUNE_WORKLOAD(shifted_bytes).option("start", {3, 0, 4, 11});

void false_barrier(MpiProblem& problem) {
  problem.expect_synchronization();
  problem.tune([](const Config& config) {
    is_barrier_false = config.text("holds") == "no";
    return is_barrier_false ? Exchange() : Exchange(barrier());
  });
}
TEAMTUNE_WORKLOAD(false_barrier).option("holds", {"yes", "no"}).default_launch({{"variant", "nonblocking_test"}});

}  // namespace teamtune::test
