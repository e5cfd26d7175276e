#include "platform/process/guardian.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace teamtune {
namespace {

// How long a launcher gets to take its ranks down.
constexpr unsigned grace_seconds = 2;

struct CommandEnd {
  int status = 0;
  bool was_asked_for = false;
};

CommandEnd wait_for(pid_t child, const sigset_t& signals) {
  CommandEnd end;
  while (true) {
    // Orphans too, which a script may be waiting to see gone.
    int status = 0;
    const pid_t ended = ::waitpid(-1, &status, WNOHANG);
    if (ended == child || ended < 0) return {.status = status, .was_asked_for = end.was_asked_for};
    if (ended > 0) continue;
    const int signal = ::sigwaitinfo(&signals, nullptr);
    if (signal == SIGALRM) {
      end_slurm_steps();
      ::kill(child, SIGKILL);
    }
    if (signal != SIGTERM || end.was_asked_for) continue;
    end.was_asked_for = true;
    ::kill(child, SIGTERM);
    ::alarm(grace_seconds);
  }
}

}  // namespace

void guard(pid_t parent, int pipe, const ProcessOptions& options, GuardianReport& report,
           const std::function<void(pid_t)>& start) {
  // Its own group, so that Ctrl-C reaches only the parent, and its own name, so that killall does too.
  ::setpgid(0, 0);
  ::prctl(PR_SET_NAME, "guardian");
  const sigset_t signals = signal_set({SIGCHLD, SIGTERM, SIGALRM});
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  // It inherits whichever processes outlive their parents, even from sessions of their own, where launchers put ranks.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);

  const pid_t guardian = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) ::_exit(1);
  if (child == 0) start(guardian);
  // A journal's lock lasts for as long as any process has its file open.
  close_files_but(pipe);
  const CommandEnd end = wait_for(child, signals);
  if (options.daemons != nullptr && !end.was_asked_for)
    wait_for_descendants(*options.daemons, end.status != 0, signals, report);
  try {
    if (options.after_command) options.after_command(end.status == 0 && !end.was_asked_for);
    if (has_children()) end_slurm_steps();
    kill_descendants();
    if (::getppid() != parent && options.if_abandoned) options.if_abandoned();
  } catch (const std::exception&) {
    // Nobody is there to be told, and the next teamtune tries again.
    ::_exit(1);
  }
  end_as(end.status);
}

}  // namespace teamtune
