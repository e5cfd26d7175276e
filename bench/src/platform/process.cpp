#include "platform/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <deque>
#include <filesystem>
#include <sstream>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/text.hpp>

#include "platform/clock.hpp"
#include "platform/guardian.hpp"
#include "platform/host.hpp"

namespace teamtune {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

void unblock_signals() {
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void become(std::vector<std::string> command, const std::vector<int>& cpus, pid_t parent, int error_pipe,
                         const ProcessOptions& options) {
  // Its own group, so that a command which signals its whole group spares the guardian.
  ::setpgid(0, 0);
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  unblock_signals();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);

  run_on(cpus);
  const bool has_input =
      options.shares_streams && ::isatty(STDIN_FILENO) == 0 && ::lseek(STDIN_FILENO, 0, SEEK_SET) == 0;
  if (!has_input) ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (!options.shares_streams)
    ::dup2(options.quiet ? ::open("/dev/null", O_WRONLY | O_CLOEXEC) : STDERR_FILENO, STDOUT_FILENO);
  ::dup2(error_pipe, STDERR_FILENO);
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  ::execvp(argv.front(), argv.data());
  fmt::print(stderr, "cannot start {}: {}\n", command.front(), system_error_text());
  ::_exit(127);
}

// Passes on what is waiting in the pipe and keeps the end of it. False when nothing came.
bool relay(int pipe, int wait_ms, bool quiet, std::string& tail) {
  constexpr std::size_t kept = 8192;
  pollfd request{.fd = pipe, .events = POLLIN, .revents = 0};
  if (::poll(&request, 1, wait_ms) <= 0) return false;
  std::array<char, 4096> buffer{};
  const ssize_t count = ::read(pipe, buffer.data(), buffer.size());
  if (count <= 0) {
    ::usleep(1000);
    return false;
  }
  if (!quiet) std::fwrite(buffer.data(), 1, count, stderr);
  tail.append(buffer.data(), count);
  if (tail.size() > kept) tail.erase(0, tail.size() - kept);
  return true;
}

}  // namespace

std::string Exit::cause() const { return signal != 0 ? ::strsignal(signal) : fmt::format("exit status {}", status); }

std::string last_error_text(const std::string& stderr_tail) {
  constexpr std::size_t max_lines = 3;
  constexpr std::size_t max_length = 300;
  std::deque<std::string> lines;
  std::istringstream in(stderr_tail);
  for (std::string raw; std::getline(in, raw);) {
    const std::string line(trim(raw).substr(0, max_length));
    const bool is_stack_frame = line.find("[0x") != std::string::npos || line.starts_with("Backtrace") ||
                                line.starts_with("Traceback functionality");
    // Google Benchmark 1.8 and later say this of gate's setting, once for every benchmark.
    const bool is_about_min_time = line.find("--benchmark_min_time should have a suffix") != std::string::npos;
    if (line.empty() || is_stack_frame || is_about_min_time || std::ranges::count(lines, line) > 0) continue;
    lines.push_back(line);
    if (lines.size() > max_lines) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, " | "));
}

void reset_inherited_signals() {
  // With SIGCHLD ignored, the kernel throws away every child's status.
  std::signal(SIGCHLD, SIG_DFL);
  unblock_signals();
}

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup means that a hang-up is to stay ignored.
    const auto earlier = std::signal(signal, [](int which) { stop_signal = which; });
    if (signal == SIGHUP && earlier == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void die_on_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
}

void die_with_parent() { ::prctl(PR_SET_PDEATHSIG, SIGKILL); }

bool stop_requested() { return stop_signal != 0; }

Exit run_process(const std::vector<std::string>& command, const std::vector<int>& cpus, const ProcessOptions& options) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw RunError("cannot make a pipe: " + system_error_text());
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  std::fflush(nullptr);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw RunError("cannot start a process: " + system_error_text());
  if (child == 0)
    guard(parent, writing.get(), [&](pid_t guardian) { become(command, cpus, guardian, writing.get(), options); });
  writing = Descriptor();

  Exit exit;
  int status = 0;
  for (Stopwatch watch; ::waitpid(child, &status, WNOHANG) == 0;) {
    relay(reading.get(), 100, options.quiet, exit.error_text);
    // A turn that takes much longer than that wait was spent stopped.
    exit.seconds += std::min(watch.lap(), 0.25);
    exit.cut_short = exit.seconds > options.max_seconds;
    if (stop_requested() || exit.cut_short) ::kill(child, SIGTERM);
  }
  kill_descendants();
  while (relay(reading.get(), 0, options.quiet, exit.error_text)) {
  }
  if (WIFEXITED(status)) exit.status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) exit.signal = WTERMSIG(status);
  return exit;
}

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe").string(); }

}  // namespace teamtune
