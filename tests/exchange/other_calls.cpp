// An unmodified MPI program that makes the calls which no rule was measured on, and checks their results.

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace {

// Keeps the lowest rank's value, and so does not commute.
// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
void keep_first(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  std::copy_n(static_cast<const double*>(earlier), *count, static_cast<double*>(later));
}

int wrong_on(MPI_Comm comm, int count, MPI_Op first) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const double sum = ranks * (ranks + 1) / 2.0;
  int wrong = 0;
  const auto expect = [&](double value, const auto& call) {
    // Never empty, since Open MPI 4.0 takes two null pointers for one buffer.
    const std::vector<double> out((static_cast<std::size_t>(count) * ranks) + 1, rank + 1);
    std::vector<double> in = out;
    call(out.data(), in.data());
    wrong += std::count(in.begin(), in.begin() + count, value) == count ? 0 : 1;
  };
  using In = double*;
  using Out = const double*;
  expect(sum, [&](Out out, In in) { MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, comm); });
  expect(sum, [&](Out, In in) { MPI_Allreduce(MPI_IN_PLACE, in, count, MPI_DOUBLE, MPI_SUM, comm); });
  expect(1, [&](Out out, In in) { MPI_Allreduce(out, in, count, MPI_DOUBLE, first, comm); });
  expect(1, [&](Out out, In in) {
    MPI_Reduce(out, in, count, MPI_DOUBLE, first, 0, comm);
    MPI_Bcast(in, count, MPI_DOUBLE, 0, comm);
  });
  expect(1, [&](Out out, In in) { MPI_Reduce_scatter_block(out, in, count, MPI_DOUBLE, first, comm); });
  expect(ranks, [&](Out, In in) { MPI_Bcast(in, count, MPI_DOUBLE, ranks - 1, comm); });
  expect(1, [&](Out, In in) { MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, MPI_DOUBLE, comm); });
  expect(1, [&](Out, In in) { MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, MPI_DOUBLE, comm); });
  MPI_Barrier(comm);
  return wrong;
}

int wrong_between(MPI_Comm bridge, int count) {
  int others = 0;
  MPI_Comm_remote_size(bridge, &others);
  const std::vector<double> out(count, 1);
  std::vector<double> in(count);
  MPI_Allreduce(out.data(), in.data(), count, MPI_DOUBLE, MPI_SUM, bridge);
  return std::ranges::count(in, others) == count ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : 1, 0, &part);
  MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, rank == 0 ? 1 : 0, 0, &bridge);
  MPI_Op first = MPI_OP_NULL;
  MPI_Op_create(keep_first, 0, &first);
  int wrong = 0;
  for (const int count : {0, 1, 3, 16, 100, 5000})
    wrong += wrong_on(MPI_COMM_WORLD, count, first) + wrong_on(part, count, first) + wrong_between(bridge, count);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("wrong=%d\n", wrong);
  MPI_Finalize();
}
