// What teamtune has on another host. It starts a launcher's daemon or task with the variables of the run, and ends what
// the run leaves there. view_layout.hpp has its arguments.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <teamtune/errors.hpp>

#include "platform/node/descendants.hpp"
#include "platform/node/guest_folders.hpp"
#include "platform/node/run_tree.hpp"
#include "support/launched.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

using Command = std::vector<std::string>;

void add_to_list(const char* variable, const std::string& item) {
  const char* set = std::getenv(variable);
  const std::string list = set != nullptr ? set : "";
  if (list.find(item) == std::string::npos) ::setenv(variable, (list.empty() ? item : list + ':' + item).c_str(), 1);
}

// The one library is enough for the daemon, and gives the ranks the others.
[[noreturn]] void become_command(Command command, const RunRules& rules) {
  ::setenv(view::rules_variable, rules.text().c_str(), 1);
  add_to_list("LD_PRELOAD", rules.latest(view::library_name));
  add_to_list("LD_LIBRARY_PATH", rules.latest(view::library_folder));
  if (rules.has(view::run_folder)) forbid_core_files();
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  ::execvp(words.front(), words.data());
  fmt::print(stderr, "cannot start {}: {}\n", command.front(), system_error_text());
  ::_exit(127);
}

// The note by which teamtune knows that a daemon still runs, and says that the run is over.
class BusyNote {
 public:
  explicit BusyNote(const std::filesystem::path& hosts_folder)
      : path_(fmt::format("{}+{}", own_note(hosts_folder, view::busy_note).string(), ::getpid())),
        is_seen_(std::ofstream(path_)) {}
  BusyNote(const BusyNote&) = delete;
  BusyNote& operator=(const BusyNote&) = delete;
  ~BusyNote() { ::unlink(path_.c_str()); }

  // Zero while the run goes on. The file is opened afresh, which has NFS ask its server.
  char order() const {
    std::ifstream file(path_);
    if (!file) return is_seen_ && (errno == ENOENT || errno == ESTALE) ? view::kill_at_once : '\0';
    std::string letters;
    file >> letters;
    if (letters.empty()) return '\0';
    const Descriptor answer(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!letters.ends_with(view::understood)) [[maybe_unused]]
      const auto written = ::write(answer.get(), &view::understood, 1);
    return letters.find(view::kill_at_once) != std::string::npos ? view::kill_at_once : view::wait_for_work;
  }

 private:
  std::string path_;
  bool is_seen_;
};

// Runs the command, and stays until all that it started has gone. `front` gets the command's status as soon as there is
// one, since a daemon that goes into the background expects its remote shell to end.
void keep(const Command& command, RunRules rules, bool is_daemon, Descriptor front, const sigset_t& inherited) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::optional<BusyNote> note;
  if (is_daemon) note.emplace(rules.latest(view::hosts_folder));
  GuestFolders folders(rules);
  const pid_t child = ::fork();
  if (child < 0) throw RunError("cannot start a process: " + system_error_text());
  if (child == 0) {
    ::sigprocmask(SIG_SETMASK, &inherited, nullptr);
    become_command(command, rules);
  }
  if (is_daemon) ::setsid();
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(::open("/dev/null", O_RDWR), stream);

  std::optional<int> status;
  const auto report = [&] {
    if (status && front.get() >= 0) [[maybe_unused]]
      const auto written = ::write(front.get(), &*status, sizeof *status);
    if (status) front = Descriptor();
  };
  const sigset_t signals = signal_set({SIGCHLD});
  Daemons daemons;
  GuardianReport idle;
  char order = '\0';
  while (order != view::kill_at_once && idle.idle_seconds == 0) {
    int latest = 0;
    const pid_t ended = ::waitpid(-1, &latest, WNOHANG);
    if (ended < 0) break;
    if (ended == child) status = latest;
    if (ended > 0) continue;
    report();
    const timespec pause{.tv_sec = 0, .tv_nsec = 100'000'000};
    if (::sigtimedwait(&signals, nullptr, note ? &pause : nullptr) < 0 && note) order = note->order();
    if (order != view::wait_for_work) continue;
    wait_for_descendants(daemons, false, signals, idle, [&] { return (order = note->order()) == view::kill_at_once; });
  }
  kill_descendants();
  folders.leave(order == view::kill_at_once);
  note.reset();
  report();
}

// A launcher signals all of a task's processes, and only the command is to take notice.
[[noreturn]] void start_guarded(const Command& command, const RunRules& rules, bool is_daemon) {
  const sigset_t blocked = signal_set({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE});
  sigset_t inherited;
  ::sigprocmask(SIG_BLOCK, &blocked, &inherited);
  std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> ends{};
  const pid_t keeper = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (keeper < 0) throw RunError("cannot start a process: " + system_error_text());
  if (keeper == 0) {
    keep(command, rules, is_daemon, Descriptor(ends[1]), inherited);
    ::_exit(0);
  }
  ::close(ends[1]);
  int status = 0;
  if (::read(ends[0], &status, sizeof status) != sizeof status) ::_exit(126);
  end_as(status);
}

// Slurm also looks in the working directory. The program may be one that only the view has, so another must start it,
// and env would take one with = in its path for a variable.
Command as_task(Command command) {
  std::string& program = command.front();
  if (program.find('/') == std::string::npos && ::access(program.c_str(), X_OK) == 0) program.insert(0, "./");
  command.insert(command.begin(), {"/usr/bin/nice", "-n", "0", "--"});
  return command;
}

void run_errand(std::string_view errand, char** words) {
  for (; *words != nullptr && std::string_view(*words) != "--"; ++words) {
    const std::string entry = percent_decoded(*words);
    ::setenv(entry.substr(0, entry.find('=')).c_str(), entry.substr(entry.find('=') + 1).c_str(), 1);
  }
  const RunRules rules = RunRules::inherited();
  const std::filesystem::path folder = rules.latest(view::hosts_folder);
  if ((errand == view::start_daemon || errand == view::start_task) && *words != nullptr && words[1] != nullptr) {
    Command command;
    while (*++words != nullptr) command.emplace_back(*words);
    if (errand == view::start_task) command = as_task(std::move(command));
    if (rules.has(view::guarded)) start_guarded(command, rules, errand == view::start_daemon);
    become_command(command, rules);
  }
  if (errand == view::collect_files || errand == view::discard_files) {
    remove_guest_folders(folder, errand == view::collect_files);
  } else if (std::set<std::filesystem::path> published; errand == view::publish_files) {
    publish_new_files(own_note(folder, view::collected_folder), published);
  } else if (errand != view::just_answer) {
    throw InputError("this program is for teamtune to start");
  }
}

}  // namespace
}  // namespace teamtune

int main(int argc, char** argv) try {
  teamtune::run_errand(argc > 1 ? argv[1] : "", argv + std::min(argc, 2));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s%s: %s\n", teamtune::view::unseen_error, teamtune::HostName().nodename, error.what());
  return 126;
}
