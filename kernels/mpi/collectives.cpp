// Collectives that only move data. `bytes` is one rank's part, or in alltoall what it sends to each rank.

#include "mpi/messages.hpp"

namespace teamtune::kernels {

void bcast(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const bool is_root = problem.rank() == 0;
  const Bytes data("teamtune::bcast::data", bytes);
  if (is_root) problem.source(data.view(), DataOf{0});
  problem.expect(data.view(), DataOf{0});
  problem.moves_bytes(bytes);
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Bcast, MPI_Ibcast, is_root ? data.outgoing() : data.incoming(), bytes,
                                            MPI_BYTE, 0))
                   .one_way());
}

TEAMTUNE_COLLECTIVE_WORKLOAD(bcast).describe("MPI_Bcast from rank 0").memory(message_buffers(1));

/// A part from each rank, which sent it from `offset` in its own data.
Bytes expect_from_all(MpiProblem& problem, const std::string& label, std::int64_t offset) {
  const std::int64_t bytes = problem.size("bytes");
  Bytes all(label, bytes * problem.ranks());
  for (int rank = 0; rank < problem.ranks(); ++rank)
    problem.expect(all.part(rank * bytes, bytes).view(), DataOf{rank, offset});
  problem.moves_bytes(bytes * problem.ranks());
  return all;
}

void allgather(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const Bytes mine("teamtune::allgather::mine", bytes);
  problem.source(mine.view(), DataOf{problem.rank()});
  const Bytes all = expect_from_all(problem, "teamtune::allgather::all", 0);
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Allgather, MPI_Iallgather, mine.outgoing(), bytes, MPI_BYTE, all.incoming(),
                                   bytes, MPI_BYTE));
}

TEAMTUNE_COLLECTIVE_WORKLOAD(allgather).describe("MPI_Allgather").memory(message_buffers(1, 1));

void alltoall(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const Bytes out("teamtune::alltoall::out", std::int64_t{bytes} * problem.ranks());
  problem.source(out.view(), DataOf{problem.rank()});
  const Bytes in = expect_from_all(problem, "teamtune::alltoall::in", std::int64_t{bytes} * problem.rank());
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, out.outgoing(), bytes, MPI_BYTE, in.incoming(), bytes,
                                   MPI_BYTE));
}

TEAMTUNE_COLLECTIVE_WORKLOAD(alltoall).describe("MPI_Alltoall").memory(message_buffers(0, 2));

/// What one rank sends to another: a half, one or one and a half times `bytes`.
int uneven_part(std::int64_t bytes, int from, int to) {
  const std::int64_t step = (from + (2 * to)) % 3;
  return static_cast<int>(bytes + ((step - 1) * (bytes / 2)));
}

void alltoallv(MpiProblem& problem) {
  const std::int64_t bytes = problem.size("bytes");
  const int rank = problem.rank();
  std::vector<int> out_counts;
  std::vector<int> in_counts;
  std::vector<int> out_offsets{0};
  std::vector<int> in_offsets{0};
  for (int other = 0; other < problem.ranks(); ++other) {
    out_offsets.push_back(out_offsets.back() + out_counts.emplace_back(uneven_part(bytes, rank, other)));
    in_offsets.push_back(in_offsets.back() + in_counts.emplace_back(uneven_part(bytes, other, rank)));
  }
  const Bytes out("teamtune::alltoallv::out", out_offsets.back());
  const Bytes in("teamtune::alltoallv::in", in_offsets.back());
  for (int other = 0; other < problem.ranks(); ++other) {
    problem.source(out.part(out_offsets[other], out_counts[other]).view(), DataOf{rank, other * bytes});
    problem.expect(in.part(in_offsets[other], in_counts[other]).view(), DataOf{other, rank * bytes});
  }
  problem.moves_bytes(bytes * problem.ranks());
  problem.tune(TEAMTUNE_COLLECTIVE(MPI_Alltoallv, MPI_Ialltoallv, out.outgoing(), out_counts, out_offsets, MPI_BYTE,
                                   in.incoming(), in_counts, in_offsets, MPI_BYTE));
}

TEAMTUNE_COLLECTIVE_WORKLOAD(alltoallv)
    .describe("MPI_Alltoallv, with parts from a half to one and a half times the size")
    .derive([](Settings& problem) {
      if (problem.at("bytes").number() * problem.at("ranks").number() > max_int_size)
        throw Skip("axis bytes: MPI_Alltoallv counts offsets in int, so bytes times ranks may be 1Gi at most");
    })
    .memory(message_buffers(0, 3));

void gather(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const Bytes mine("teamtune::gather::mine", bytes);
  problem.source(mine.view(), DataOf{problem.rank()});
  const std::string label = "teamtune::gather::all";
  const Bytes all = problem.rank() == 0 ? expect_from_all(problem, label, 0) : Bytes(label, 0);
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Gather, MPI_Igather, mine.outgoing(), bytes, MPI_BYTE, all.incoming(),
                                            bytes, MPI_BYTE, 0))
                   .one_way());
}

TEAMTUNE_COLLECTIVE_WORKLOAD(gather).describe("MPI_Gather to rank 0").memory(message_buffers(4));

void scatter(MpiProblem& problem) {
  const auto bytes = static_cast<int>(problem.size("bytes"));
  const Bytes all("teamtune::scatter::all", problem.rank() == 0 ? std::int64_t{bytes} * problem.ranks() : 0);
  const Bytes mine("teamtune::scatter::mine", bytes);
  problem.source(all.view(), DataOf{0});
  problem.expect(mine.view(), DataOf{0, std::int64_t{bytes} * problem.rank()});
  problem.moves_bytes(std::int64_t{bytes} * problem.ranks());
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Scatter, MPI_Iscatter, all.outgoing(), bytes, MPI_BYTE, mine.incoming(),
                                            bytes, MPI_BYTE, 0))
                   .one_way());
}

TEAMTUNE_COLLECTIVE_WORKLOAD(scatter).describe("MPI_Scatter from rank 0").memory(message_buffers(4));

void barrier(MpiProblem& problem) {
  problem.expect_synchronization();
  problem.tune(teamtune::barrier());
}

TEAMTUNE_WORKLOAD(barrier).describe("MPI_Barrier").algorithms("barrier");

}  // namespace teamtune::kernels
