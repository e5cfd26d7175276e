#include "run/workloads/workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <teamtune/errors.hpp>

#include "platform/process/command_line.hpp"
#include "platform/process/hosts.hpp"
#include "platform/process/once_file.hpp"
#include "platform/process/process.hpp"
#include "run/supervisor/blame.hpp"
#include "run/supervisor/open_run.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// For a worker that ended with nothing in flight. `marks` are those of the done marker.
void require_work_done(const Ending& ending, const std::string& marks, const std::string& starter) {
  if (const auto worlds = std::ranges::count(marks, world_started); worlds > 1) {
    throw InputError(fmt::format("{} started {} separate worlds; use the launcher that belongs to this MPI library",
                                 starter, worlds));
  }
  // The shell's status for a command that is not there; run_process has said so.
  if (ending.exit.status == 127) throw AlreadyReported{2};
  if (ending.exit.status != 0)
    throw RunError(fmt::format("{} failed outside any config: {}", starter, ending.fault->cause));
  if (marks.ends_with(work_done)) return;
  throw RunError(starter +
                 " ended with status 0, but the work was not done; a launcher must start the ranks, wait for them and "
                 "pass on their status");
}

}  // namespace

void run_workers(const Request& request, Assignment& assignment, const std::vector<std::string>& launcher,
                 const std::vector<int>& cpus, JournalWriter& journal) {
  // Ranks may be on other nodes, and must all take the same steps.
  assignment.once_file = launcher.empty() ? once_file() : -1;
  const auto marker = marker_file(assignment.folder);
  const auto journal_bytes = [&] { return std::filesystem::file_size(journal_file(assignment.folder)); };
  std::uintmax_t bytes_before = 0;
  std::string marks;
  const auto start = [&] {
    std::vector<std::string> command = launcher;
    command.insert(command.end(), {own_executable(), "--worker", pack(assignment)});
    // Made here, since a node of a shared file system may go on believing that another's new file is not there.
    if (!std::ofstream(marker))
      throw RunError(fmt::format("cannot write {}: {}", marker.string(), system_error_text()));
    bytes_before = journal_bytes();
    // A rank's own worker needs the launcher's variables, by which Kokkos picks its GPU.
    const ProcessOptions options{.leaves_launch = !assignment.is_share,
                                 .before_start = [&] { ::fcntl(assignment.once_file, F_SETFD, 0); },
                                 .is_overdue = launcher.empty() ? nullptr : when_rank_has_died(assignment.folder)};
    Exit exit = launcher.empty() ? run_process(command, cpus, options)
                                 : Hosts(assignment.folder).run(command, cpus, options, settings_for_workers());
    marks = read_file(marker);
    // Changing the folder also has this node look at it afresh, and so see a note from another.
    std::filesystem::remove(marker);
    return exit;
  };
  const auto diagnose = [&](Ending& ending) {
    const Exit& exit = ending.exit;
    if (journal_bytes() > bytes_before) ++assignment.earlier_workers;
    if (!ending.fault) {
      if (exit.signal == SIGTERM || exit.signal == SIGINT) throw Stopped();
      if (const int own = exit.status - worker_status_offset; own == 2 || own == 3) throw AlreadyReported{own};
      ending.fault = Fault{.status = {}, .cause = exit.cause()};
    }
    if (assignment.terminal && exit.status != 0) std::fputs("\r\033[K", stderr);
    // A launcher that fails before any rank has ever begun would only fail again.
    ending.may_be_accident = exit.signal == SIGKILL || (exit.status != 0 && assignment.earlier_workers > 0);
  };
  const Ending ending = supervise_on_journal(request, assignment.folder, journal, start, diagnose);
  require_work_done(ending, marks, launcher.empty() ? "the worker" : shell_text(launcher));
}

}  // namespace teamtune
