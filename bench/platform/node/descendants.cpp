#include "platform/node/descendants.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <vector>

#include "platform/clock.hpp"
#include "platform/process/preloadable.hpp"

namespace teamtune {
namespace {

struct ListedProcess {
  pid_t id = 0;
  /// Its own, and those of the children that it has reaped.
  double ticks = 0;
  bool is_live_srun = false;
};

std::multimap<pid_t, ListedProcess> processes_by_parent() {
  std::multimap<pid_t, ListedProcess> processes;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    if (std::isdigit(static_cast<unsigned char>(entry.path().filename().native().front())) == 0) continue;
    std::string stat;
    std::ifstream file(entry.path() / "stat");
    if (!std::getline(file, stat, '\0')) continue;
    // After the name come the state and the parent, and from the twelfth field on the four times.
    std::istringstream rest(stat.substr(stat.rfind(')') + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
    if (fields.size() < 15) continue;
    ListedProcess process{.id = std::stoi(stat),
                          .is_live_srun = stat.find(" (srun) ") != std::string::npos && fields[0] != "Z"};
    for (std::size_t i = 11; i < 15; ++i) process.ticks += std::stod(fields[i]);
    processes.emplace(std::stoi(fields[1]), process);
  }
  return processes;
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for (const auto& [parent, process] : processes_by_parent()) {
    if (parent == ::getpid()) children.push_back(process.id);
  }
  return children;
}

double ticks_below(pid_t parent, const std::multimap<pid_t, ListedProcess>& processes) {
  double ticks = 0;
  for (auto [child, end] = processes.equal_range(parent); child != end; ++child)
    ticks += child->second.ticks + ticks_below(child->second.id, processes);
  return ticks;
}

void add_sruns_below(pid_t parent, const std::multimap<pid_t, ListedProcess>& processes, std::vector<pid_t>& found) {
  for (auto [child, end] = processes.equal_range(parent); child != end; ++child)
    child->second.is_live_srun ? found.push_back(child->second.id)
                               : add_sruns_below(child->second.id, processes, found);
}

// The first two words of each one's command line, without their folders, in which two builds differ.
std::set<std::string> names_of_children() {
  std::set<std::string> names;
  for (const pid_t child : own_children()) {
    std::ifstream file("/proc/" + std::to_string(child) + "/cmdline");
    std::string name;
    std::getline(file, name, '\0');
    name = view::base_name(name);
    if (std::string argument; std::getline(file, argument, '\0')) (name += ' ') += view::base_name(argument);
    constexpr std::size_t longest = 200;
    names.insert(name.substr(0, longest));
  }
  return names;
}

// With those that have ended.
double descendants_cpu_seconds() {
  rusage reaped{};
  ::getrusage(RUSAGE_CHILDREN, &reaped);
  const auto seconds = [](const timeval& time) { return time.tv_sec + (1e-6 * time.tv_usec); };
  return seconds(reaped.ru_utime) + seconds(reaped.ru_stime) +
         (ticks_below(::getpid(), processes_by_parent()) / ::sysconf(_SC_CLK_TCK));
}

void report_names(GuardianReport& report) {
  std::string list;
  for (const std::string& name : names_of_children()) {
    if (!name.empty() && list.size() + name.size() + 1 < report.names.size()) list += name + '\0';
  }
  report.names = {};
  std::ranges::copy(list, report.names.begin());
  report.has_names = true;
}

}  // namespace

void close_files_but(int kept) {
  std::vector<int> files;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    files.push_back(std::stoi(entry.path().filename()));
  for (const int file : files) {
    if (file != kept) ::close(file);
  }
}

void end_slurm_steps() {
  // srun itself waits 32 s for a node that does not answer.
  constexpr int most_looks = 2000;
  std::set<pid_t> asked;
  for (int looks = 0; looks < most_looks; ++looks, ::usleep(20'000)) {
    std::vector<pid_t> sruns;
    add_sruns_below(::getpid(), processes_by_parent(), sruns);
    if (sruns.empty()) return;
    for (const pid_t srun : sruns) {
      if (asked.insert(srun).second) ::kill(srun, SIGTERM);
    }
  }
}

void kill_descendants() {
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    for (const pid_t child : own_children()) ::kill(child, SIGKILL);
    ::usleep(1000);
  }
}

bool has_children() {
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return ended == 0;
}

// Nothing tells a daemon from a child that does the command's work, but that it stays idle for long.
void wait_for_descendants(const Daemons& daemons, bool has_failed, const sigset_t& signals, GuardianReport& report,
                          const std::function<bool()>& gives_up) {
  // Enough for a tee to pass on the last words of a command that failed.
  constexpr double seconds_after_failure = 1;
  constexpr double busy_share = 0.1;
  if (!has_children()) return;
  Stopwatch watch;
  double waited = 0;
  double cpu_seconds = descendants_cpu_seconds();
  for (long pause_ms = 1; has_children(); pause_ms = std::min(2 * pause_ms, 128L)) {
    if (!daemons.names.empty() && std::ranges::includes(daemons.names, names_of_children())) return;
    const timespec pause{.tv_sec = 0, .tv_nsec = pause_ms * 1'000'000};
    if (::sigtimedwait(&signals, nullptr, &pause) == SIGTERM || (gives_up && gives_up())) return;
    // A longer turn was spent stopped.
    waited += std::min(watch.lap(), 0.25);
    if (has_failed && waited > seconds_after_failure) return;
    if (has_failed || waited < daemons.idle_seconds) continue;
    const double earlier = std::exchange(cpu_seconds, descendants_cpu_seconds());
    const bool is_idle = cpu_seconds - earlier < busy_share * waited;
    if (is_idle) report.idle_seconds = waited;
    if (is_idle || !report.has_names) report_names(report);
    if (is_idle) return;
    waited = 0;
  }
}

void end_as(int status) {
  if (WIFEXITED(status)) ::_exit(WEXITSTATUS(status));
  forbid_core_files();
  const sigset_t cause = signal_set({WTERMSIG(status)});
  std::signal(WTERMSIG(status), SIG_DFL);
  std::raise(WTERMSIG(status));
  ::sigprocmask(SIG_UNBLOCK, &cause, nullptr);
  ::_exit(1);
}

void forbid_core_files() {
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);
}

}  // namespace teamtune
