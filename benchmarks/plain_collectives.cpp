// An MPI program that knows nothing of teamtune, with a clock of its own. For each collective and size it prints the
// seconds of a call in a loop, and of one after a barrier. rule_gains.py runs it with and without rules.

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace {

// The slowest rank's mean.
double time_calls(const std::function<void()>& call, int calls, bool has_barriers) {
  double seconds = 0;
  for (int done = 0; done < calls;) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (const int end = has_barriers ? done + 1 : calls; done < end; ++done) call();
    seconds += MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds / calls;
}

double median_time(const std::function<void()>& call, bool has_barriers) {
  const int calls = static_cast<int>(std::clamp(1e-3 / time_calls(call, 3, has_barriers), 1.0, 500.0));
  std::vector<double> seconds(calls > 1 ? 7 : 3);
  for (double& one : seconds) one = time_calls(call, calls, has_barriers);
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  constexpr int largest = 2 << 20;
  std::vector<double> out(largest / sizeof(double) * ranks, 1);
  std::vector<double> in(out.size());
  for (int bytes = 8; bytes <= largest; bytes *= 2) {
    const int count = bytes / 8;
    MPI_Comm all = MPI_COMM_WORLD;
    const std::vector<std::pair<std::string, std::function<void()>>> collectives{
        {"allreduce", [&] { MPI_Allreduce(out.data(), in.data(), count, MPI_DOUBLE, MPI_SUM, all); }},
        {"bcast", [&] { MPI_Bcast(in.data(), count, MPI_DOUBLE, 0, all); }},
        {"allgather", [&] { MPI_Allgather(out.data(), count, MPI_DOUBLE, in.data(), count, MPI_DOUBLE, all); }},
        {"alltoall", [&] { MPI_Alltoall(out.data(), count, MPI_DOUBLE, in.data(), count, MPI_DOUBLE, all); }}};
    for (const auto& [name, call] : collectives) {
      const double in_a_loop = median_time(call, false);
      const double after_a_barrier = median_time(call, true);
      if (rank == 0) std::printf("%s %d %.6g %.6g\n", name.c_str(), bytes, in_a_loop, after_a_barrier);
    }
  }
  MPI_Finalize();
}
