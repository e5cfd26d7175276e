#include "runtime/measure/fault_note.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/files.hpp"

namespace teamtune {
namespace {

// A cause is one byte: a signal's number, or one of these.
constexpr char called_exit = 0;
constexpr char called_mpi_abort = CHAR_MAX - 1;
constexpr char timed_out = CHAR_MAX;

// Signal handlers can reach only globals, and may not allocate.
std::array<char, PATH_MAX> note_path;
std::atomic<bool> watching = false;
std::atomic<bool> explains = false;
std::array<char, 1U << 17U> handler_stack;

// An application gets its own handlers back.
constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM};
std::array<struct sigaction, fatal_signals.size()> earlier_actions;
stack_t earlier_stack;

std::filesystem::path fault_note(const std::filesystem::path& folder) { return folder / ".teamtune-fault"; }

// Of several dying ranks or threads, the first names the cause. Each writes one, as it may end the others before they
// do.
void leave_note(char cause) {
  if (!watching) return;
  const Descriptor note(::open(note_path.data(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const std::string_view words =
      cause == timed_out
          ? "error: a config passed --timeout; the same command resumes, and passes a config that has done so twice\n"
          : "error: a config crashed; the same command resumes, and passes a config that has done so twice\n";
  if (::write(note.get(), &cause, 1) != 1 || !explains || ::lseek(note.get(), 0, SEEK_CUR) != 1) return;
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, words.data(), words.size());
}

void on_fatal_signal(int signal, siginfo_t* origin, void* /*context*/) {
  const bool is_from_outside = origin->si_code <= 0 && origin->si_pid != ::getpid();
  if (!is_from_outside) leave_note(static_cast<char>(signal));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_exit_call() {
  leave_note(called_exit);
  if (!watching || !explains) return;
  // The launcher may pass a config's exit(0) on as the status of the whole job.
  std::fflush(nullptr);
  ::_exit(3);
}

std::string cause_of_crash(const std::string& note) {
  if (note.empty()) return "the worker died";
  if (note.front() == called_exit) return "it called exit()";
  return note.front() == called_mpi_abort ? "it called MPI_Abort()" : ::strsignal(note.front());
}

}  // namespace

FaultNote::FaultNote(const std::filesystem::path& folder, bool supervised) {
  note_path.fill(0);
  std::filesystem::absolute(fault_note(folder)).string().copy(note_path.data(), note_path.size() - 1);
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, &earlier_stack);
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_SIGINFO;
  for (std::size_t i = 0; i < fatal_signals.size(); ++i)
    ::sigaction(fatal_signals.at(i), &action, &earlier_actions.at(i));
  [[maybe_unused]] static const int registered = std::atexit(on_exit_call);
  explains = !supervised;
  watching = true;
}

FaultNote::~FaultNote() {
  watching = false;
  for (std::size_t i = 0; i < fatal_signals.size(); ++i)
    ::sigaction(fatal_signals.at(i), &earlier_actions.at(i), nullptr);
  ::sigaltstack(&earlier_stack, nullptr);
}

void FaultNote::note_mpi_abort() { leave_note(called_mpi_abort); }

void FaultNote::time_out() {
  leave_note(timed_out);
  std::raise(SIGKILL);
  std::abort();
}

bool has_fault_note(const std::filesystem::path& folder) { return std::filesystem::exists(fault_note(folder)); }

std::optional<Fault> take_fault(const std::filesystem::path& folder, double timeout_seconds) {
  if (!has_fault_note(folder)) return std::nullopt;
  const std::string note = read_file(fault_note(folder));
  std::filesystem::remove(fault_note(folder));
  if (!note.starts_with(timed_out)) return Fault{.status = Status::crashed, .cause = cause_of_crash(note)};
  return Fault{.status = Status::timeout,
               .cause = fmt::format("no result within the limit set by --timeout {}s", Value(timeout_seconds).text())};
}

}  // namespace teamtune
