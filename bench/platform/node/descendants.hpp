#pragma once

// For a subreaper: waiting for what a command has left running, and ending it.

#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <set>
#include <string>

namespace teamtune {

/// What a command leaves running that is no part of its work, and so is not waited for.
struct Daemons {
  /// Each is the first two words of a command line, without their folders.
  std::set<std::string> names;
  /// What is left running is ended once it has been idle for so long.
  double idle_seconds = 10;
  /// Whether it is then added to the names, and the wait is left out of the run's time.
  bool may_learn = false;
};

inline sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : signals) ::sigaddset(&set, signal);
  return set;
}

/// What a guardian tells its parent, in memory that they share.
struct GuardianReport {
  /// The names of what the command has left running, once that has gone on for long. A null byte ends each, and the
  /// list.
  std::array<char, 2048> names{};
  std::atomic<bool> has_names = false;
  /// If they were ended for being idle, for how long they had been.
  double idle_seconds = 0;
};

void close_files_but(int kept);

/// Reaps those that have ended.
bool has_children();

/// Until they have ended or are idle, SIGTERM comes, or `gives_up`. `signals` are blocked, and have SIGCHLD.
void wait_for_descendants(const Daemons& daemons, bool has_failed, const sigset_t& signals, GuardianReport& report,
                          const std::function<bool()>& gives_up = {});
/// Asks each srun among them to end, and waits for that. One that is killed leaves its step holding the job's CPUs.
void end_slurm_steps();
void kill_descendants();

/// Ends this process as another has, whose status is from waitpid.
[[noreturn]] void end_as(int status);

/// For this process and all that it starts. Configs may crash by the hundred, and each core file would hold their data.
void forbid_core_files();

}  // namespace teamtune
