// What `teamtune profile` adds to a kernel of 100 us and to an MPI call. Run it as
//
//   teamtune profile -- profile_overhead
//
// Kernels run in turns with the tool on and paused, and MPI calls through the wrapper and past it.

#include <dlfcn.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstdio>

#include "common.hpp"

namespace teamtune::benchmarks::profiling {

constexpr int rounds = 41;

double middle(std::vector<double> values) {
  std::nth_element(values.begin(), values.begin() + (rounds / 2), values.end());
  return values[rounds / 2];
}

double launch_seconds(const char* label, const Kokkos::View<double*>& out, int steps, int launches) {
  const auto work = KOKKOS_LAMBDA(int i) {
    double x = out(i);
    for (int step = 0; step < steps; ++step) x = (0.999 * x) + 0.001;
    out(i) = x;
  };
  const Kokkos::Timer timer;
  for (int launch = 0; launch < launches; ++launch) Kokkos::parallel_for(label, out.size(), work);
  Kokkos::fence();
  return timer.seconds() / launches;
}

void kernels() {
  const Kokkos::View<double*> out("out", 64);
  double steps = 1000;
  for (int i = 0; i < 6; ++i) steps *= 100e-6 / launch_seconds("calibration", out, static_cast<int>(steps), 50);
  for (const bool is_empty : {false, true}) {
    const auto timed = [&] {
      return is_empty ? launch_seconds("empty", out, 0, 2000)
                      : launch_seconds("100 us", out, static_cast<int>(steps), 200);
    };
    const auto paused = [&] {
      Kokkos::Tools::Experimental::pause_tools();
      const double seconds = timed();
      Kokkos::Tools::Experimental::resume_tools();
      return seconds;
    };
    const auto samples = interleave({paused, timed}, rounds);
    std::vector<double> added(rounds);
    std::transform(samples[1].begin(), samples[1].end(), samples[0].begin(), added.begin(), std::minus<>());
    std::printf("a kernel of %.1f us takes %+.0f ns or %+.2f%% under the profile\n", 1e6 * middle(samples[0]),
                1e9 * middle(added), 100 * middle(added) / middle(samples[0]));
  }
}

template <class Call>
double call_seconds(const Call& call) {
  constexpr int calls = 20'000;
  const Kokkos::Timer timer;
  for (int i = 0; i < calls; ++i) call();
  return timer.seconds() / calls;
}

template <class Past, class Through>
void compare_calls(const char* name, const Past& past, const Through& through) {
  const auto samples = interleave({[&] { return call_seconds(past); }, [&] { return call_seconds(through); }}, rounds);
  std::printf("%s of %.0f ns takes %+.0f ns under the profile\n", name, 1e9 * middle(samples[0]),
              1e9 * (middle(samples[1]) - middle(samples[0])));
}

// The profile wraps the profiling names too, but not MPI_Comm_size.
template <class Function>
Function* past_wrapper(Function* /*wrapper*/, const char* name) {
  Dl_info library{};
  ::dladdr(::dlsym(RTLD_NEXT, "PMPI_Comm_size"), &library);
  return reinterpret_cast<Function*>(::dlsym(::dlopen(library.dli_fname, RTLD_LAZY), name));
}

void calls() {
  double in = 1;
  double out = 0;
  const auto allreduce = [&](auto* function) {
    return [&, function] { function(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF); };
  };
  compare_calls("MPI_Allreduce", allreduce(past_wrapper(MPI_Allreduce, "PMPI_Allreduce")), allreduce(MPI_Allreduce));
  const auto exchange = [&](auto* irecv, auto* isend, auto* waitall) {
    return [&, irecv, isend, waitall] {
      std::array<MPI_Request, 2> requests{};
      irecv(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, requests.data());
      isend(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
      waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    };
  };
  compare_calls("an exchange of three calls",
                exchange(past_wrapper(MPI_Irecv, "PMPI_Irecv"), past_wrapper(MPI_Isend, "PMPI_Isend"),
                         past_wrapper(MPI_Waitall, "PMPI_Waitall")),
                exchange(MPI_Irecv, MPI_Isend, MPI_Waitall));
}

}  // namespace teamtune::benchmarks::profiling

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool has_tool = Kokkos::Tools::profileLibraryLoaded();
  if (has_tool) {
    teamtune::benchmarks::profiling::kernels();
    teamtune::benchmarks::profiling::calls();
  } else {
    std::fputs("run this under teamtune profile\n", stderr);
  }
  Kokkos::finalize();
  MPI_Finalize();
  return has_tool ? 0 : 2;
}
