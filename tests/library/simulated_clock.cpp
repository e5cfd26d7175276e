// Preloaded into every test, so that no outcome depends on the machine's speed or load. C++ code and teamtune's own
// libraries get a simulated time. MPI, Slurm and the shell keep the real one.
//
// - Each process has its own time, which passes when it calls spend() or sleeps.
// - Where nothing was spent between two readings, they are one tick apart. So all work that is not fed ties.
// - A process starts at the latest time that any has reached, and one that waits for a child follows that child.
// - A timed wait ends at its simulated deadline, and time stands still until its thread waits again.
//
// The processes of a test share the file SIMULATED_CLOCK, which tests/cli/clock.py makes and steers.

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cinttypes>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#define NEXT(function)                                                                       \
  [] {                                                                                       \
    static std::atomic<void*> next;                                                          \
    if (next == nullptr) next = ::dlsym(RTLD_NEXT, #function);                               \
    return reinterpret_cast<decltype(&::function)>(next.load()); /* NOLINT(*-parentheses) */ \
  }()

namespace {

using Nanoseconds = std::int64_t;
constexpr Nanoseconds second = 1'000'000'000;
constexpr Nanoseconds calendar_start = 1'800'000'000 * second;
// More than a parent reads before it begins to wait, so that no run takes no time.
constexpr int ticks_to_fork = 3;

struct Shared {
  Nanoseconds tick;
  std::atomic<Nanoseconds> latest;
  /// Time that has passed with no thread running, as in a suspended job.
  std::atomic<Nanoseconds> stopped;
  std::atomic<std::int64_t> spends;
  /// Any further spend waits until the test raises this.
  std::atomic<std::int64_t> most_spends;
  /// The latest time of a process that hangs.
  std::atomic<Nanoseconds> hung_until;
  /// The share of all time that each thread has waited for a CPU.
  std::atomic<std::int64_t> waiting_percent;
};

struct TimedWait {
  std::atomic<bool> is_taken;
  std::atomic<pthread_cond_t*> condition;
  pthread_mutex_t* mutex;
  Nanoseconds deadline;
  std::atomic<int> wakings;
};

Shared* shared = nullptr;
std::atomic<Nanoseconds> own_time;
std::atomic<bool> has_spent;
std::atomic<bool> has_been_read;
std::atomic<bool> follows_child;
pthread_mutex_t advancing = PTHREAD_MUTEX_INITIALIZER;
std::array<TimedWait, 16> timed_waits;
double next_call_seconds = 0;
thread_local bool is_main_thread = false;
thread_local bool last_reading_was_simulated = false;

Nanoseconds nanoseconds(const timespec& time) { return (time.tv_sec * second) + time.tv_nsec; }

void publish(Nanoseconds time) {
  for (Nanoseconds seen = shared->latest; seen < time && !shared->latest.compare_exchange_weak(seen, time);) {
  }
}

// False when the caller holds the wait's mutex itself, so that a later step has to end it.
bool end(TimedWait& wait) {
  if (::pthread_mutex_trylock(wait.mutex) != 0) return false;
  pthread_mutex_t* const mutex = wait.mutex;
  const int wakings = wait.wakings;
  ::pthread_cond_broadcast(wait.condition);
  ::pthread_mutex_unlock(mutex);
  while (wait.wakings == wakings) ::usleep(20);
  ::pthread_mutex_lock(mutex);
  ::pthread_mutex_unlock(mutex);
  return true;
}

void advance(Nanoseconds span) {
  ::pthread_mutex_lock(&advancing);
  const Nanoseconds goal = own_time + span;
  const auto due = [](const TimedWait& wait) {
    return wait.condition != nullptr ? wait.deadline - shared->stopped : INT64_MAX;
  };
  for (TimedWait* first = nullptr; due(*(first = std::ranges::min_element(timed_waits, {}, due))) <= goal;) {
    own_time = std::max(own_time.load(), due(*first));
    if (!end(*first)) break;
  }
  own_time = goal;
  ::pthread_mutex_unlock(&advancing);
}

// Other threads read at moments that the scheduler chooses, and so does a loop that polls a child.
Nanoseconds reading() {
  has_been_read = true;
  if (is_main_thread && !has_spent.exchange(false) && !follows_child) advance(shared->tick);
  return own_time + shared->stopped;
}

// The program itself counts only once it has asked the C++ library for the time.
bool is_simulated(void* caller) {
  if (shared == nullptr) return false;
  const auto find = [](dl_phdr_info* object, std::size_t /*size*/, void* address) {
    for (int i = 0; i < object->dlpi_phnum; ++i) {
      const auto& segment = object->dlpi_phdr[i];
      if (reinterpret_cast<std::uintptr_t>(address) - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
      const char* name = object->dlpi_name;
      const bool is_ours = std::strstr(name, "libstdc++") != nullptr || std::strstr(name, "libteamtune") != nullptr;
      return is_ours || (*name == '\0' && has_been_read) ? 1 : -1;
    }
    return 0;
  };
  return ::dl_iterate_phdr(find, caller) == 1;
}

// Past the view of private files, which would give each run a copy.
int open_unseen(const char* path, int flags) {
  return reinterpret_cast<decltype(&::open)>(::dlsym(::dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "open"))(path, flags);
}

[[gnu::constructor]] void start() {
  const char* path = std::getenv("SIMULATED_CLOCK");
  const int file = path != nullptr ? open_unseen(path, O_RDWR) : -1;
  if (file < 0) return;
  shared = static_cast<Shared*>(::mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  ::close(file);
  own_time = shared->latest.load();
  is_main_thread = true;
  const auto before_fork = [] {
    if (has_been_read) publish(own_time + (ticks_to_fork * shared->tick));
  };
  ::pthread_atfork(before_fork, nullptr, [] {
    ::pthread_mutex_init(&advancing, nullptr);
    for (TimedWait& wait : timed_waits) wait.condition = nullptr;
  });
}

[[gnu::destructor]] void finish() {
  if (shared != nullptr) publish(own_time);
}

bool is_running(long thread) {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), "/proc/self/task/%ld/stat", thread);
  const int file = open_unseen(text.data(), O_RDONLY);
  if (file < 0) return false;
  const bool is_read = ::read(file, text.data(), text.size() - 1) > 0;
  ::close(file);
  return is_read && std::strchr("RD", std::strrchr(text.data(), ')')[2]) != nullptr;
}

bool has_run_for(pthread_t thread, Nanoseconds span) {
  clockid_t clock{};
  timespec used{};
  return ::pthread_getcpuclockid(thread, &clock) != 0 || NEXT(clock_gettime)(clock, &used) != 0 ||
         nanoseconds(used) > span;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

void simulated_spend(double seconds) {
  for (const std::int64_t number = ++shared->spends; number > shared->most_spends;) ::usleep(1000);
  advance(std::llround(seconds * second));
  has_spent = true;
  publish(own_time);
}

void simulated_hang() {
  for (;; ::usleep(1000)) {
    simulated_spend(0.1);
    shared->hung_until = own_time.load();
  }
}

// Waiting in MPI takes no time, unless a rank hangs.
void simulated_wait_for_ranks() {
  if (shared != nullptr && is_main_thread && shared->hung_until > own_time) advance(shared->hung_until - own_time);
}

void simulated_wait_in_next_call(double seconds) { next_call_seconds = seconds; }

// The profiler reads this before and after each MPI call, in place of the CPU's counter.
std::int64_t teamtune_ticks() {
  const Nanoseconds time = reading();
  if (next_call_seconds > 0) simulated_spend(std::exchange(next_call_seconds, 0));
  return time;
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  last_reading_was_simulated =
      (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) && is_simulated(__builtin_return_address(0));
  if (!last_reading_was_simulated) return NEXT(clock_gettime)(clock, time);
  const Nanoseconds now = reading() + (clock == CLOCK_REALTIME ? calendar_start : 0);
  *time = {.tv_sec = now / second, .tv_nsec = now % second};
  return 0;
}

// It sleeps as well, since teamtune does so to let others act. Shorter sleeps are those of Kokkos, whose threads wait
// for one another for as long as the scheduler takes.
int nanosleep(const timespec* span, timespec* left) {
  if (nanoseconds(*span) >= second / 100 && is_main_thread && is_simulated(__builtin_return_address(0)))
    advance(nanoseconds(*span));
  return NEXT(nanosleep)(span, left);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* until) {
  if (!last_reading_was_simulated) return NEXT(pthread_cond_clockwait)(condition, mutex, clock, until);
  const Nanoseconds deadline = nanoseconds(*until) - (clock == CLOCK_REALTIME ? calendar_start : 0);
  auto* const wait = std::ranges::find_if(timed_waits, [](TimedWait& one) { return !one.is_taken.exchange(true); });
  if (wait == timed_waits.end()) std::abort();
  wait->mutex = mutex;
  wait->deadline = deadline;
  wait->condition = condition;
  ::pthread_cond_wait(condition, mutex);
  wait->condition = nullptr;
  ++wait->wakings;
  wait->is_taken = false;
  return own_time + shared->stopped >= deadline ? ETIMEDOUT : 0;
}

// Time must not pass before a new thread has begun its first wait.
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*), void* argument) noexcept {
  if (!is_simulated(__builtin_return_address(0))) return NEXT(pthread_create)(thread, attributes, body, argument);
  struct Start {
    void* (*body)(void*);
    void* argument;
    std::atomic<long> thread;
  } start{.body = body, .argument = argument, .thread = 0};
  const auto begin = [](void* given) {
    auto& start = *static_cast<Start*>(given);
    const auto [body, argument] = std::pair(start.body, start.argument);
    start.thread = ::gettid();
    return body(argument);
  };
  const int error = NEXT(pthread_create)(thread, attributes, begin, &start);
  while (error == 0 && start.thread == 0) ::usleep(20);
  // A pool's threads may spin for good.
  while (error == 0 && is_running(start.thread) && !has_run_for(*thread, second / 200)) ::usleep(20);
  return error;
}

// What a child wrote after the timeout, in simulated time, is not there yet.
int poll(pollfd* files, nfds_t count, int milliseconds) {
  if (milliseconds <= 0 || !is_simulated(__builtin_return_address(0))) return NEXT(poll)(files, count, milliseconds);
  follows_child = true;
  const Nanoseconds timeout = milliseconds * (second / 1000);
  const int ready = NEXT(poll)(files, count, shared->latest - own_time > timeout ? 0 : std::min(milliseconds, 10));
  const Nanoseconds behind = shared->latest - own_time;
  advance(std::clamp<Nanoseconds>(behind, 0, timeout));
  return behind > timeout ? 0 : ready;
}

pid_t waitpid(pid_t child, int* status, int options) {
  if (!is_simulated(__builtin_return_address(0))) return NEXT(waitpid)(child, status, options);
  // Nor has the child ended yet. But a caller that awaits the signal would not ask again.
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (child > 0 && (options & WNOHANG) != 0 && ::sigismember(&blocked, SIGCHLD) == 0) {
    siginfo_t info{};
    if (::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        (info.si_pid == 0 || shared->latest > own_time))
      return 0;
  }
  const pid_t ended = NEXT(waitpid)(child, status, options);
  if (ended <= 0) return ended;
  advance(std::max<Nanoseconds>(0, shared->latest - own_time));
  follows_child = false;
  return ended;
}

// The kernel's count of the time that a thread has waited for a CPU is an empty file, for which `pread` answers.
int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const char* volatile name = path;
  const bool is_counter = name != nullptr && std::strcmp(name, "/proc/thread-self/schedstat") == 0;
  return NEXT(open)(is_counter ? "/dev/null" : path, flags, mode);
}

ssize_t pread(int file, void* text, std::size_t size, off_t offset) {
  const ssize_t count = NEXT(pread)(file, text, size, offset);
  struct stat status{};
  if (count != 0 || shared == nullptr || ::fstat(file, &status) != 0 || !S_ISCHR(status.st_mode)) return count;
  return std::snprintf(static_cast<char*>(text), size, "0 %" PRId64, own_time / 100 * shared->waiting_percent);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
