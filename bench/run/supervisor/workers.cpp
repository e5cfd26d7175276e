#include "run/supervisor/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <teamtune/errors.hpp>
#include <thread>

#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"
#include "run/supervisor/blame.hpp"
#include "run/worker/factory_note.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// For deaths between two configs, which may come from outside or be a fault that no config is to blame for.
constexpr int most_stray_deaths = 3;

// How a worker, or the launcher of several, ended.
struct Ending {
  Exit exit;
  std::optional<Fault> fault;
  std::string markers{};
  bool has_begun = false;
};

std::uintmax_t journal_bytes(const Assignment& assignment) {
  return std::filesystem::file_size(journal_file(assignment.folder));
}

Ending run_one(const Request& request, const Assignment& assignment, std::vector<std::string> command,
               const std::vector<int>& cpus, JournalWriter& journal) {
  command.insert(command.end(), {own_executable(), "--worker", pack(assignment)});
  // Made here, since a node of a shared file system may go on believing that another's new file is not there.
  const auto marker = marker_file(assignment.folder);
  if (!std::ofstream(marker)) throw RunError(fmt::format("cannot write {}: {}", marker.string(), system_error_text()));
  const auto bytes_before = journal_bytes(assignment);
  journal.release();

  // A rank's own worker needs the launcher's variables, by which Kokkos picks its GPU.
  Ending ending{.exit = run_process(command, cpus, {.leaves_launch = !assignment.is_share}), .fault = {}};
  ending.markers = read_file(marker);
  // Changing the folder also has this node look at it afresh, and so see a note from another.
  std::filesystem::remove(marker);
  ending.fault = take_fault(assignment.folder, request.timeout_seconds);
  // A batch system signals every process, and the worker may feel it before we do.
  if (ending.exit.status != 0 && !ending.fault) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  journal.acquire();
  take_factory_note(assignment.folder, journal);
  ending.has_begun = journal_bytes(assignment) > bytes_before;
  return ending;
}

int say_stopped(const Request& request, const Assignment& assignment) {
  if (!assignment.is_share) {
    fmt::print(stderr, "{}stopped{}\n", assignment.terminal ? "\n" : "",
               request.command == "check" ? "" : "; the same command resumes");
  }
  return 3;
}

// The exit status for a worker that ended with nothing in flight.
int judge_idle_end(const Ending& ending, const std::string& starter) {
  if (const auto worlds = std::ranges::count(ending.markers, world_started); worlds > 1) {
    fmt::print(stderr, "error: {} started {} separate worlds; use the launcher that belongs to this MPI library\n",
               starter, worlds);
    return 2;
  }
  if (ending.exit.status == 0 && ending.markers.ends_with(work_done)) return 0;
  // The shell's status for a command that is not there; run_process has said so.
  if (ending.exit.status == 127) return 2;
  if (ending.exit.status == 0) {
    fmt::print(stderr,
               "error: {} ended with status 0, but the work was not done; a launcher must start the ranks, wait for "
               "them and pass on their status\n",
               starter);
  } else {
    fmt::print(stderr, "error: {} failed outside any config: {}\n", starter,
               ending.fault ? ending.fault->cause : ending.exit.cause());
  }
  return 3;
}

}  // namespace

int run_workers(const Request& request, Assignment& assignment, const std::vector<std::string>& launcher,
                const std::vector<int>& cpus, JournalWriter& journal) {
  for (int stray_deaths = 0;;) {
    const Ending ending = run_one(request, assignment, launcher, cpus, journal);
    const Exit& exit = ending.exit;
    if (ending.has_begun) ++assignment.earlier_workers;
    const auto suspect = journal.state().in_flight();
    if (stop_requested() || (!ending.fault && (exit.signal == SIGTERM || exit.signal == SIGINT))) {
      journal.interrupted();
      return say_stopped(request, assignment);
    }
    if (!ending.fault && (exit.status == worker_status_offset + 2 || exit.status == worker_status_offset + 3))
      return exit.status - worker_status_offset;
    if (assignment.terminal && exit.status != 0) std::fputs("\r\033[K", stderr);

    if (suspect) {
      Fault fault = ending.fault.value_or(Fault{.status = {}, .cause = exit.cause()});
      if (const std::string text = last_error_text(exit.error_text); !text.empty()) fault.cause += ": " + text;
      record_death(journal, *suspect, fault);
      continue;
    }
    // A launcher that fails before any rank has ever begun would only fail again.
    const bool may_be_accident = exit.signal == SIGKILL || (exit.status != 0 && assignment.earlier_workers > 0);
    if (!may_be_accident || ++stray_deaths == most_stray_deaths)
      return judge_idle_end(ending, launcher.empty() ? "the worker" : shell_text(launcher));
  }
}

}  // namespace teamtune
