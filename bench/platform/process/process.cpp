#include "platform/process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <deque>
#include <filesystem>
#include <memory>
#include <sstream>
#include <teamtune/errors.hpp>

#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/process/guardian.hpp"
#include "platform/process/launcher.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

void unblock_signals() {
  const sigset_t none = signal_set({});
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

// The ends of a pipe that carries a command's output to us.
struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw RunError("cannot make a pipe: " + system_error_text());
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
};

[[noreturn]] void become(const std::vector<std::string>& command, const std::vector<int>& cpus, pid_t parent,
                         const Pipe& errors, const Pipe& output, const ProcessOptions& options) {
  // Its own group, so that a command which signals its whole group spares the guardian.
  ::setpgid(0, 0);
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  unblock_signals();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);

  const bool has_input = options.shares_input && ::isatty(STDIN_FILENO) == 0 && ::lseek(STDIN_FILENO, 0, SEEK_SET) == 0;
  if (!has_input) ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (options.transcript != nullptr) {
    ::dup2(output.writing.get(), STDOUT_FILENO);
  } else {
    ::dup2(options.quiet ? ::open("/dev/null", O_WRONLY | O_CLOEXEC) : STDERR_FILENO, STDOUT_FILENO);
  }
  ::dup2(errors.writing.get(), STDERR_FILENO);
  // Without this, srun leaves the other ranks waiting for one that has died.
  ::setenv("SLURM_KILL_BAD_EXIT", "1", 0);
  if (options.leaves_launch) leave_launch();
  if (options.before_start) options.before_start();
  replace_process(command, cpus, options.variables);
}

// Passes on what is waiting in the pipes, and keeps the end of the error text. False when nothing came.
bool relay(Pipe& errors, Pipe& output, int wait_ms, const ProcessOptions& options, std::string& tail) {
  constexpr std::size_t kept = 8192;
  std::array<pollfd, 2> requests{{{.fd = errors.reading.get(), .events = POLLIN, .revents = 0},
                                  {.fd = output.reading.get(), .events = POLLIN, .revents = 0}}};
  if (::poll(requests.data(), requests.size(), wait_ms) <= 0) return false;
  bool has_news = false;
  std::array<char, 16384> buffer{};
  for (const pollfd& request : requests) {
    if (request.revents == 0) continue;
    Pipe& pipe = request.fd == errors.reading.get() ? errors : output;
    const ssize_t count = ::read(request.fd, buffer.data(), buffer.size());
    if (count == 0) pipe.reading = Descriptor();
    if (count <= 0) continue;
    has_news = true;
    const std::string_view text(buffer.data(), count);
    if (options.transcript != nullptr) options.transcript->add(&pipe == &errors, text);
    if (options.listen) options.listen(&pipe == &errors, text);
    if (&pipe == &output) continue;
    if (!options.quiet) std::fwrite(buffer.data(), 1, count, stderr);
    tail.append(buffer.data(), count);
    if (tail.size() > kept) tail.erase(0, tail.size() - kept);
  }
  return has_news;
}

void take_status(int status, Exit& exit) {
  if (WIFEXITED(status)) exit.status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) exit.signal = WTERMSIG(status);
}

using SharedReport = std::unique_ptr<GuardianReport, void (*)(GuardianReport*)>;

SharedReport shared_report() {
  void* memory = ::mmap(nullptr, sizeof(GuardianReport), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) GuardianReport, [](GuardianReport* report) { ::munmap(report, sizeof *report); }};
}

std::set<std::string> names_in(const GuardianReport& report) {
  std::set<std::string> names;
  for (const char* name = report.names.data(); *name != '\0'; name += std::strlen(name) + 1) names.insert(name);
  return names;
}

std::string quoted_names(const std::set<std::string>& names) {
  return printable(fmt::format("'{}'", fmt::join(names, "', '")));
}

void take_daemons(const GuardianReport& report, Daemons& daemons, Exit& exit) {
  std::set<std::string> names = names_in(report);
  fmt::print(stderr, "warning: the command left {} running, which was ended after {} idle; that wait {}\n",
             quoted_names(names), format_seconds(report.idle_seconds),
             daemons.may_learn ? "is left out of its time, and later runs do without it" : "counts in its time");
  if (!daemons.may_learn) return;
  daemons.names.merge(names);
  exit.seconds = std::max(exit.seconds - report.idle_seconds, 1e-6);
}

pid_t fork_or_throw() {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw RunError("cannot start a process: " + system_error_text());
  return child;
}

}  // namespace

std::string Exit::cause() const { return signal != 0 ? ::strsignal(signal) : fmt::format("exit status {}", status); }

std::string Exit::account() const {
  const std::string text = last_error_text(error_text);
  return text.empty() ? cause() : cause() + ": " + text;
}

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
  const SharedReport report = shared_report();
  Pipe errors;
  Pipe output;
  const pid_t parent = ::getpid();
  Stopwatch watch;
  const pid_t child = fork_or_throw();
  if (child == 0)
    guard(parent, errors.writing.get(), options, *report,
          [&](pid_t guardian) { become(command, cpus, guardian, errors, output, options); });
  errors.writing = Descriptor();
  output.writing = Descriptor();

  Exit exit;
  int status = 0;
  bool has_told = false;
  // A lap that takes much longer than the wait for output was spent stopped.
  const auto count_lap = [&] { exit.seconds += std::min(watch.lap(), 0.25); };
  // The guardian holds the pipe for errors to its last moment.
  while (::waitpid(child, &status, errors.reading.get() < 0 ? 0 : WNOHANG) <= 0) {
    try {
      relay(errors, output, 100, options, exit.error_text);
    } catch (...) {
      ::kill(child, SIGTERM);
      ::waitpid(child, nullptr, 0);
      throw;
    }
    count_lap();
    exit.cut_short =
        exit.cut_short || exit.seconds > options.max_seconds || (options.is_overdue && options.is_overdue());
    if (stop_requested() || exit.cut_short) ::kill(child, SIGTERM);
    if (report->has_names && report->idle_seconds == 0 && !std::exchange(has_told, true))
      fmt::print(stderr, "note: waiting for {}, which the command left running\n", quoted_names(names_in(*report)));
  }
  count_lap();
  if (report->idle_seconds > 0) take_daemons(*report, *options.daemons, exit);
  while (relay(errors, output, 0, options, exit.error_text)) {
  }
  take_status(status, exit);
  return exit;
}

void replace_process(std::vector<std::string> command, const std::vector<int>& cpus, const Variables& variables) {
  run_on(cpus);
  make_room_in_step();
  for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  ::execvp(argv.front(), argv.data());
  fmt::print(stderr, "cannot start {}: {}\n", command.front(), system_error_text());
  ::_exit(127);
}

Exit run_in_foreground(const std::vector<std::string>& command, const std::vector<int>& cpus,
                       const Variables& variables, int output) {
  const sigset_t signals = signal_set({SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2});
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  Stopwatch watch;
  const pid_t child = fork_or_throw();
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    std::signal(SIGXFSZ, SIG_DFL);
    unblock_signals();
    ::dup2(output, STDOUT_FILENO);
    replace_process(command, cpus, variables);
  }
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    // What the terminal sends has reached the command too.
    if (const int signal = ::sigwaitinfo(&signals, &info); signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL)
      ::kill(child, signal);
  }
  Exit exit{.error_text = {}, .seconds = watch.lap()};
  take_status(status, exit);
  return exit;
}

std::string input_file() {
  const std::filesystem::path input = "/proc/self/fd/0";
  if (int waiting = 0; std::filesystem::is_fifo(input) && ::ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
    fmt::print(stderr,
               "warning: a pipe cannot be read again for each run, so the command gets no stdin; give it < FILE\n");
  return std::filesystem::is_regular_file(input) ? std::filesystem::read_symlink(input).string() : "";
}

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe").string(); }

}  // namespace teamtune
