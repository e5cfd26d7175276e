#include "mpi/world.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>
#include <thread>

#include "mpi/control_variables.hpp"
#include "platform/host.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/configured.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

World* current_world = nullptr;
bool has_met_others = false;
void (*last_words)() = [] {};

const char* srun_advice() { return is_in_slurm_step() ? ", or give srun the --mpi that this library needs" : ""; }

// Ends the process unless it is destroyed in time.
class Alarm {
 public:
  explicit Alarm(double seconds) : earlier_(std::signal(SIGALRM, give_up)) { ::alarm(static_cast<unsigned>(seconds)); }
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() {
    ::alarm(0);
    std::signal(SIGALRM, earlier_);
  }

 private:
  static void give_up(int /*signal*/) {
    constexpr std::string_view words = "error: MPI did not start, or did not end, in time; --timeout sets the limit\n";
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, words.data(), words.size());
    std::raise(SIGKILL);
  }

  void (*earlier_)(int);
};

}  // namespace

std::vector<std::string> launcher_for(std::vector<std::string> launcher, int ranks) {
  if (launcher.empty()) {
    // The one that came with the library we were built against, where that is still there.
    launcher = {std::filesystem::exists(built_mpiexec) ? built_mpiexec : "mpiexec", "-n", "{ranks}"};
    if (mpi_library().starts_with("Open MPI")) {
      launcher.insert(launcher.end(), {"--oversubscribe", "--bind-to", "none"});
      // Version 5 refuses this.
      if (mpi_library() < "Open MPI v5") launcher.emplace_back("--quiet");
    }
  }
  return filled(launcher, {{"ranks", ranks}});
}

void before_mpi_abort(void (*step)()) { last_words = step; }

bool mpi_is_initialized() { return from_mpi<int>(MPI_Initialized) != 0; }

bool speaks_for_ranks() {
  const LaunchedAs launched = launched_as().value_or(LaunchedAs());
  // Rank 0 may take itself for the only one, and so see no fault.
  return launched.rank == 0 || (launched.rank == 1 && !launched.is_size_known && !has_met_others);
}

void wait_for_speaker() {
  if (!has_met_others) std::this_thread::sleep_for(std::chrono::seconds(3));
}

World::World(double timeout_seconds)
    : MpiPeers(MPI_COMM_WORLD), limit_seconds_(std::clamp(60 * timeout_seconds, 10.0, 1e6)) {
  const Alarm alarm(limit_seconds_);
  // OpenMP has pinned the first thread of every rank to the same CPU.
  run_on(usable_cpus());
  const AlgorithmsAllowed allowed;
  from_mpi<int>(MPI_Init_thread, nullptr, nullptr, MPI_THREAD_FUNNELED);
  check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  if (const auto launched = launched_as(); launched && launched->size > 1 && size() == 1) {
    MPI_Finalize();
    throw InputError(
        fmt::format("the launcher started {}{} separate worlds of one rank; use the one that belongs to {}{}",
                    launched->is_size_known ? "" : "at least ", launched->size, mpi_library(), srun_advice()));
  }
  check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &comm_));
  current_world = this;
  has_met_others = size() > 1;
}

World::~World() {
  const Alarm alarm(limit_seconds_);
  current_world = nullptr;
  MPI_Comm_free(&comm_);
  MPI_Finalize();
}

World& world() { return *current_world; }

World& start_world(double timeout_seconds) { return *new World(timeout_seconds); }

void end_world() { delete current_world; }

int detail::world_rank() { return world().rank(); }

int detail::world_size() { return world().size(); }

}  // namespace teamtune

// MPICH 5 may return from MPI_Abort before its launcher ends the job. The config that called it would go on to pass,
// and a later one take the blame. Weak, so that a profiling library's own wrapper still links.
extern "C" [[gnu::weak]] int MPI_Abort(MPI_Comm comm, int errorcode) {
  teamtune::last_words();
  PMPI_Abort(comm, errorcode);
  std::_Exit(errorcode);
}
