#include "platform/process/visits.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/node/private_folder.hpp"
#include "platform/node/run_rules.hpp"
#include "platform/process/launcher.hpp"
#include "platform/process/tools.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

pid_t start_visit(const CommandLine& command) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw RunError("cannot start a process: " + system_error_text());
  if (child > 0) return child;
  // With no terminal, so that nothing asks for a password.
  ::setsid();
  die_with_parent();
  reset_inherited_signals();
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::dup2(::open("/dev/null", O_RDWR | O_CLOEXEC), stream);
  leave_launch();
  replace_process(command, usable_cpus(), {});
}

}  // namespace

std::string Way::name() const { return is_slurms() ? "a node of this job" : "host " + printable(words.back()); }

std::vector<Way> ways_in(const std::filesystem::path& folder) {
  std::vector<Way> ways;
  for (const auto& note : entries_in(folder, view::way_note)) {
    Way way;
    std::ifstream file(note);
    for (std::string word; std::getline(file, word, '\0');) way.words.push_back(word);
    // A job that the command has made for itself has ended with it.
    if (way.words.size() > 1 && (!way.is_slurms() || way.words.at(2) == environment("SLURM_JOB_ID")))
      ways.push_back(std::move(way));
  }
  return ways;
}

Visits::Visits(const std::vector<Way>& ways, const char* errand, const std::filesystem::path& folder) {
  constexpr double seconds_to_answer = 30;
  const bool copies = errand == view::collect_files || errand == view::publish_files;
  most_seconds_ = copies ? 20 * seconds_to_answer : seconds_to_answer;
  RunRules rules;
  rules.add(view::hosts_folder, folder);
  for (const Way& way : ways) {
    CommandLine command = way.words;
    const std::string agent = agent_program();
    command.insert(command.end(), {way.is_slurms() ? agent : shell_text({agent}), errand,
                                   view::rules_variable + ('=' + percent_encoded(rules.text(), "/._-:"))});
    under_way_.emplace(start_visit(command), way.name());
  }
}

Visits::~Visits() {
  for (const auto& [child, name] : under_way_) {
    ::kill(-child, SIGKILL);
    ::kill(child, SIGKILL);
    siginfo_t end{};
    ::waitid(P_PID, child, &end, WEXITED);
  }
}

bool Visits::are_over() {
  std::erase_if(under_way_, [&](const auto& visit) {
    siginfo_t end{};
    if (::waitid(P_PID, visit.first, &end, WEXITED | WNOHANG) != 0 || end.si_pid == 0) return false;
    if (end.si_status != 0) failed_.insert(visit.second);
    return true;
  });
  return under_way_.empty() || std::difftime(std::time(nullptr), start_) > (stop_requested() ? 2 : most_seconds_);
}

std::set<std::string> Visits::failures() {
  while (!are_over()) ::usleep(2000);
  for (const auto& [child, name] : under_way_) failed_.insert(name);
  return failed_;
}

}  // namespace teamtune
