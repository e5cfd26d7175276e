// A Kokkos and MPI program that knows nothing of teamtune, and does what its first argument says.

#include <mpi.h>
#include <sys/resource.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "../library/simulated_clock.hpp"

namespace plain {

using teamtune::test::spend;
using Host = Kokkos::DefaultHostExecutionSpace;
using HostTeams = Kokkos::TeamPolicy<Host>;

void kernel_of(const std::string& label, double seconds) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Host>(0, 1), [=](int) { spend(seconds); });
}

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

template <class Number>
struct Tagged {
  struct Half {};
  KOKKOS_FUNCTION void operator()(Half, int) const {}
};

void unlabelled() {
  Kokkos::parallel_for(Kokkos::RangePolicy<Tagged<double>::Half>(0, 1), Tagged<double>());
  Kokkos::parallel_for(1, KOKKOS_LAMBDA(int){});
}

// Rank 1 has twice the work in "slow".
void kernels(double slow_milliseconds) {
  Kokkos::Profiling::pushRegion("all steps");
  for (int step = 0; step < 4; ++step) {
    kernel_of("slow", 1e-3 * slow_milliseconds * (1 + own_rank()));
    kernel_of("</script> \"quick\"", 2e-3);
  }
  Kokkos::Profiling::popRegion();
  unlabelled();
}

void messages(double /*unused*/) {
  std::vector<double> data(1000, 1);
  for (int i = 0; i < 5; ++i) MPI_Allreduce(MPI_IN_PLACE, data.data(), 100, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, data.data(), 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Bcast(data.data(), 3, MPI_CHAR, 0, MPI_COMM_SELF);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data.data(), 7, MPI_DOUBLE, MPI_COMM_WORLD);
  const bool is_root = own_rank() == 0;
  MPI_Gather(is_root ? MPI_IN_PLACE : data.data(), is_root ? 99 : 5, is_root ? MPI_DATATYPE_NULL : MPI_FLOAT,
             data.data(), 5, is_root ? MPI_FLOAT : MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
  const int other = 1 - own_rank();
  MPI_Sendrecv(data.data(), 2, MPI_DOUBLE, other, 0, &data[2], 2, MPI_DOUBLE, other, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&data[500], 10, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &request);
  if (!is_root) spend(0.1);
  MPI_Send(data.data(), 10, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
  if (is_root) teamtune::test::wait_in_next_call(0.1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  std::printf("%g %g\n", data[50], data[505]);
}

// Each launch has a label of its own, and each call a size.
void endless(double count) {
  std::vector<char> data(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    Kokkos::parallel_for("step " + std::to_string(i), Kokkos::RangePolicy<Host>(0, 0), [](int) {});
    MPI_Bcast(data.data(), i, MPI_CHAR, 0, MPI_COMM_SELF);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

void cycle(int level) {
  Kokkos::Profiling::pushRegion("cycle");
  Kokkos::Profiling::pushRegion("smooth");
  if (level > 0) cycle(level - 1);
  if (level == 0) spend(0.05);
  Kokkos::Profiling::popRegion();
  Kokkos::Profiling::popRegion();
}

// It may end in a crash, with a region open.
void regions(double crashes) {
  Kokkos::Profiling::pushRegion("never popped");
  std::uint32_t section = 0;
  Kokkos::Profiling::createProfileSection("cycles", &section);
  for (int turn = 0; turn < 2; ++turn) {
    Kokkos::Profiling::startSection(section);
    cycle(99);
    Kokkos::Profiling::stopSection(section);
  }
  Kokkos::Profiling::destroyProfileSection(section);
  if (crashes == 1) std::abort();
}

void copies(double /*unused*/) {
  const Kokkos::View<double*> field("field", 1000);
  const Kokkos::View<double*, Kokkos::HostSpace> saved("saved", 1000);
  Kokkos::deep_copy(field, 1);
  for (int turn = 0; turn < 3; ++turn) Kokkos::deep_copy(saved, field);
}

// The peak comes while "work" is alive, which is four times as large on rank 1. It may end in a crash after that.
void memory(double crashes) {
  using Bytes = Kokkos::View<char*>;
  constexpr int mebibyte = 1 << 20;
  {
    const Bytes early("early", 3 * mebibyte);
  }
  const std::vector<Bytes> fields{Bytes("<b>field", mebibyte), Bytes("<b>field", mebibyte)};
  {
    const Bytes work("work", 4 * mebibyte * (1 + (3 * own_rank())));
  }
  const Bytes later_field("<b>field", mebibyte);
  const Bytes late("late", 2 * mebibyte);
  if (crashes == 1) std::abort();
}

// Threads allocate and free at once, without naming what they free. The peak comes after them.
void allocating_threads(double count) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  const Kokkos::HostSpace space;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int i = 0; i < count; ++i) space.deallocate(space.allocate("passing", 1000), 1000);
    });
  }
  for (std::thread& thread : threads) thread.join();
  const Kokkos::View<char*, Kokkos::HostSpace> last("last", 1 << 20);
}

// A library may tell a tool of a wait itself, which is all that a tool sees of fences before Kokkos 3.5.
void fences(double /*unused*/) {
  for (int step = 0; step < 3; ++step) {
    Kokkos::parallel_for("step", 1000, KOKKOS_LAMBDA(int){});
#if KOKKOS_VERSION >= 30500
    Kokkos::fence("after a step");
#endif
    std::uint64_t id = 0;
    Kokkos::Tools::beginFence("for a library", 0, &id);
    spend(0.01);
    Kokkos::Tools::endFence(id);
  }
}

// Later versions of Kokkos would give the first two this name.
void lambdas(double /*unused*/) {
  const std::string name = "solve(int)::<lambda(int)>";
  for (int step = 0; step < 200; ++step) {
    Kokkos::parallel_for(name, Kokkos::RangePolicy<Host>(0, 1), [](int) {});
    if (step % 4 == 3) Kokkos::parallel_for(name, Kokkos::RangePolicy<Host>(0, 1), [](int) { spend(1e-4); });
    if (step % 10 == 0) Kokkos::parallel_for(1, KOKKOS_LAMBDA(int){});
    if (step % 20 == 0) Kokkos::parallel_for(1, KOKKOS_LAMBDA(int){});
  }
}

// Way 0 replaces a callback, 1 pauses them all for a while, and 2 passes each event on to the tool.
void callbacks(double way) {
  namespace tools = Kokkos::Tools::Experimental;
  static const auto before = tools::get_callbacks().begin_parallel_for;
  kernel_of("early", 0.1);
  if (way == 0) tools::set_begin_parallel_for_callback([](const char*, std::uint32_t, std::uint64_t*) {});
  if (way == 1) tools::pause_tools();
  if (way == 2) {
    tools::set_begin_parallel_for_callback(
        [](const char* name, std::uint32_t device, std::uint64_t* id) { before(name, device, id); });
    spend(0.05);
  }
  kernel_of("late", 0.2);
  if (way == 1) tools::resume_tools();
}

// Its argument is added to the line in a label, and is how many more steps it takes.
void edited(double more) {
  for (int step = 0; step < 2 + more; ++step)
    kernel_of("src/flux.cpp:" + std::to_string(40 + static_cast<int>(more)), 0.01);
}

void idle(double milliseconds) {
  kernel_of("only", 0.01);
  spend(1e-3 * milliseconds);
}

void crash(double /*unused*/) {
  kernel_of("before", 1e-3);
  Kokkos::parallel_for("fatal", Kokkos::RangePolicy<Host>(0, 1), [](int) { std::abort(); });
}

void reductions(double launches) {
  int total = 0;
  for (int launch = 0; launch < launches; ++launch) {
    int sum = 0;
    const auto work = [](const HostTeams::member_type& /*team*/, int& part) {
      spend(2e-2);
      ++part;
    };
    Kokkos::parallel_reduce("teams", HostTeams(1, 1), work, sum);
    total += sum;
  }
  std::printf("total %d\n", total);
}

}  // namespace plain

int main(int argc, char** argv) {
  using namespace plain;
  const std::map<std::string, void (*)(double)> modes{
      {"nothing", [](double) {}}, {"kernels", kernels}, {"messages", messages},
      {"endless", endless},       {"crash", crash},     {"reductions", reductions},
      {"regions", regions},       {"copies", copies},   {"lambdas", lambdas},
      {"callbacks", callbacks},   {"edited", edited},   {"idle", idle},
      {"memory", memory},         {"fences", fences},   {"threads", allocating_threads}};
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  modes.at(argv[1])(argc > 2 ? std::atof(argv[2]) : 20);
  Kokkos::finalize();
  MPI_Finalize();
}
