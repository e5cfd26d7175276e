#include "platform/guardian.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

namespace teamtune {
namespace {

// How long a launcher gets to take its ranks down.
constexpr unsigned grace_seconds = 2;

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string stat;
    std::ifstream file(entry.path() / "stat");
    if (!std::getline(file, stat)) continue;
    // The fields after the name are the state and the parent.
    char state = 0;
    pid_t parent = 0;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent;
    if (parent == ::getpid()) children.push_back(std::stoi(stat));
  }
  return children;
}

// A journal's lock lasts for as long as any process has its file open.
void close_files_but(int kept) {
  std::vector<int> files;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    files.push_back(std::stoi(entry.path().filename()));
  for (const int file : files) {
    if (file != kept) ::close(file);
  }
}

int wait_for(pid_t child, const sigset_t& signals) {
  int status = 0;
  for (bool is_ending = false; ::waitpid(child, &status, WNOHANG) == 0;) {
    const int signal = ::sigwaitinfo(&signals, nullptr);
    if (signal == SIGALRM) ::kill(child, SIGKILL);
    if (signal != SIGTERM || is_ending) continue;
    is_ending = true;
    ::kill(child, SIGTERM);
    ::alarm(grace_seconds);
  }
  return status;
}

[[noreturn]] void end_as(int status) {
  if (WIFEXITED(status)) ::_exit(WEXITSTATUS(status));
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  sigset_t cause;
  ::sigemptyset(&cause);
  ::sigaddset(&cause, WTERMSIG(status));
  std::signal(WTERMSIG(status), SIG_DFL);
  std::raise(WTERMSIG(status));
  ::sigprocmask(SIG_UNBLOCK, &cause, nullptr);
  ::_exit(1);
}

}  // namespace

void guard(pid_t parent, int pipe, const std::function<void(pid_t)>& start) {
  // Its own group, so that Ctrl-C reaches only the parent, and its own name, so that killall does too.
  ::setpgid(0, 0);
  ::prctl(PR_SET_NAME, "guardian");
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGALRM}) ::sigaddset(&signals, signal);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);

  const pid_t guardian = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) ::_exit(1);
  if (child == 0) start(guardian);
  close_files_but(pipe);
  const int status = wait_for(child, signals);
  kill_descendants();
  end_as(status);
}

// Launchers put ranks in sessions of their own. As the subreaper we inherit whichever outlive their parents.
void kill_descendants() {
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    for (const pid_t child : own_children()) ::kill(child, SIGKILL);
    ::usleep(1000);
  }
}

}  // namespace teamtune
