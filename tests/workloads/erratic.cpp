// Workloads whose configs take a known time, and misbehave always or only now and then.

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <teamtune/call.hpp>
#include <teamtune/communicator.hpp>

#include "misbehave.hpp"

namespace teamtune::test {
namespace {

// The file TICKETS says how many more workers are to meet the fault. Without that variable, all do.
bool takes_a_ticket() {
  const char* file = std::getenv("TICKETS");
  if (file == nullptr) return true;
  int left = 0;
  std::ifstream(file) >> left;
  if (left > 0) std::ofstream(file) << left - 1;
  return left > 0;
}

// The file STARTS gets a line for each set-up.
void tune_pauses(CallProblem& problem, bool is_faulty) {
  if (const char* file = std::getenv("STARTS")) std::ofstream(file, std::ios::app) << ::getpid() << '\n';
  if (is_faulty && problem.text("setup") != "none" && takes_a_ticket()) misbehave(problem.text("setup"));
  const Kokkos::View<double*> out("out", 1);
  problem.verify(out, 1.0);
  problem.tune([=](const Config& config) {
    const std::string fault = config.text("fault");
    const double seconds = 1e-6 * (fault == "none" ? config.number("pause_us") : 100);
    return [=] {
      spend(seconds);
      const bool misbehaves = is_faulty && fault != "none" && takes_a_ticket();
      if (misbehaves) misbehave(fault);
      Kokkos::deep_copy(out, misbehaves ? 2.0 : 1.0);
    };
  });
}

std::vector<Value> faults() { return {"none", "off", "segfault", "abort", "exit", "kill", "terminate", "hang"}; }

}  // namespace

void erratic(CallProblem& problem) { tune_pauses(problem, true); }
TEAMTUNE_WORKLOAD(erratic)
    .sizes("rows", {1})
    .choice("setup", {"none", "segfault", "kill"})
    .option("fault", faults())
    .option("pause_us", {4000});

// Only the last rank misbehaves.
void erratic_ranks(CallProblem& problem) {
  int rank = 0;
  MPI_Comm_rank(communicator(problem), &rank);
  tune_pauses(problem, rank == problem.size("ranks") - 1);
}
TEAMTUNE_WORKLOAD(erratic_ranks)
    .uses_mpi()
    .choice("setup", {"none"})
    .option("fault", faults())
    .option("pause_us", {4000});

}  // namespace teamtune::test
