#include "platform/process/descendants.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <vector>

#include "platform/process/preloadable.hpp"

namespace teamtune {
namespace {

struct ListedProcess {
  pid_t id = 0;
  /// Its own, and those of the children that it has reaped.
  double ticks = 0;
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
    ListedProcess process{.id = std::stoi(stat)};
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

}  // namespace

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

double descendants_cpu_seconds() {
  rusage reaped{};
  ::getrusage(RUSAGE_CHILDREN, &reaped);
  const auto seconds = [](const timeval& time) { return time.tv_sec + (1e-6 * time.tv_usec); };
  return seconds(reaped.ru_utime) + seconds(reaped.ru_stime) +
         (ticks_below(::getpid(), processes_by_parent()) / ::sysconf(_SC_CLK_TCK));
}

void kill_descendants() {
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    for (const pid_t child : own_children()) ::kill(child, SIGKILL);
    ::usleep(1000);
  }
}

}  // namespace teamtune
