#include "worker/watchdog.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/text.hpp>

namespace teamtune {
namespace {

// A process that blocks or has replaced our signal gets this long before the kernel kills it.
constexpr double backstop_seconds = 5;
constexpr char called_exit = 0;
constexpr char timed_out = CHAR_MAX;

// Signal handlers can reach only globals, and may not allocate.
std::array<char, PATH_MAX> note_path;
std::atomic<bool> watching = false;
std::atomic<bool> explains = false;
std::array<char, 1U << 17U> handler_stack;

// Of several dying ranks or threads, the first names the cause.
void leave_note(char cause) {
  if (!watching) return;
  const Descriptor note(::open(note_path.data(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  const std::string_view words = cause == timed_out
                                     ? "error: a config passed --timeout; the same command goes on past it\n"
                                     : "error: a config crashed; the same command goes on past it\n";
  if (::write(note.get(), &cause, 1) != 1 || !explains) return;
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, words.data(), words.size());
}

void on_fatal_signal(int signal) {
  const bool is_timeout = signal == SIGRTMIN;
  leave_note(is_timeout ? timed_out : static_cast<char>(signal));
  std::signal(signal, SIG_DFL);
  std::raise(is_timeout ? SIGKILL : signal);
}

timer_t make_timer(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  timer_t timer{};
  if (::timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
    throw RunError("cannot create a timer: " + system_error_text());
  return timer;
}

void set_timer(timer_t timer, double seconds) {
  itimerspec when{};
  when.it_value.tv_sec = static_cast<time_t>(seconds);
  when.it_value.tv_nsec = static_cast<long>((seconds - std::floor(seconds)) * 1e9);
  ::timer_settime(timer, 0, &when, nullptr);
}

}  // namespace

Watchdog::Watchdog(const std::filesystem::path& note, bool supervised)
    : alarm_(make_timer(SIGRTMIN)), backstop_(make_timer(SIGKILL)) {
  std::filesystem::absolute(note).string().copy(note_path.data(), note_path.size() - 1);
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGRTMIN}) ::sigaction(signal, &action, nullptr);
  std::atexit([] { leave_note(called_exit); });
  explains = !supervised;
  watching = true;
}

Watchdog::~Watchdog() {
  watching = false;
  ::timer_delete(alarm_);
  ::timer_delete(backstop_);
}

void Watchdog::allow(double seconds) {
  set_timer(alarm_, seconds);
  set_timer(backstop_, seconds > 0 ? seconds + backstop_seconds : 0);
}

std::optional<Fault> take_fault(const std::filesystem::path& note, double timeout_seconds) {
  if (!std::filesystem::exists(note)) return std::nullopt;
  const std::string cause = read_file(note);
  std::filesystem::remove(note);
  if (cause.empty()) return Fault{.status = Status::crashed, .cause = "the worker died"};
  if (cause.front() == timed_out) {
    return Fault{
        .status = Status::timeout,
        .cause = fmt::format("no result within the limit set by --timeout {}", Value(timeout_seconds).text() + 's')};
  }
  return Fault{.status = Status::crashed,
               .cause = cause.front() == called_exit ? "it called exit()" : ::strsignal(cause.front())};
}

}  // namespace teamtune
