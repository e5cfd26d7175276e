// Times teamtune's loop against a bare one in the same launch: mpiexec -n 2 mpi_overhead

#include <array>
#include <cstdio>

#include "common.hpp"
#include "measure/experiment.hpp"
#include "measure/speedup.hpp"
#include "mpi/placement.hpp"
#include "mpi/world.hpp"
#include "platform/runtime.hpp"
#include "run/worker/setup.hpp"

namespace teamtune::benchmarks {
namespace {

constexpr int repeats = 3000;

template <class Step>
double time_bare(const Step& step) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < repeats; ++i) step();
  double seconds = (MPI_Wtime() - start) / repeats;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

void compare_with_bare(const std::string& workload, const std::function<double()>& bare) {
  Request request;
  request.workloads = {workload};
  request.axes = {"bytes=8"};
  const Job job = make_plan(request).jobs.front();
  with_experiment(request, job, job.problems.front(), [&](Experiment& experiment, Setup& /*setup*/) {
    const auto trial = experiment.prepare({{"variant", "blocking"}});
    const auto samples = interleave({[&] { return trial->run(repeats); }, bare}, 300);
    const Ratio ratio = estimate_speedup({samples[0], Trim::fifths}, {samples[1], Trim::fifths}).interval();
    if (world().rank() != 0) return;
    std::printf("%s, 8 bytes: teamtune %.0f ns, bare %.0f ns, teamtune/bare %.3f (%.3f to %.3f)\n", workload.c_str(),
                1e9 * typical(samples[0]), 1e9 * typical(samples[1]), ratio.value, ratio.low, ratio.high);
  });
}

void compare_loops() {
  const World ranks;
  if (ranks.size() != 2) throw std::runtime_error("run this on two ranks");
  const Placement placement = place_ranks();
  const Runtime runtime({}, 1);
  double out = 1;
  double in = 0;
  const int peer = 1 - ranks.rank();
  compare_with_bare("pingpong", [&] {
    return time_bare([&] {
             if (peer == 1) MPI_Send(&out, 8, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
             MPI_Recv(&in, 8, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
             if (peer == 0) MPI_Send(&out, 8, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
           }) /
           2;
  });
  compare_with_bare("allreduce", [&] {
    return time_bare([&] { MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); });
  });
}

}  // namespace
}  // namespace teamtune::benchmarks

int main() { return teamtune::benchmarks::report_errors(teamtune::benchmarks::compare_loops); }
