#include "platform/process/hosts.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <teamtune/errors.hpp>

#include "journal/environment.hpp"
#include "platform/node/run_tree.hpp"
#include "platform/process/tools.hpp"
#include "platform/process/visits.hpp"
#include "support/escape.hpp"
#include "support/launched.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

namespace fs = std::filesystem;

// Of a note whose name is its prefix and then a host's name, and perhaps a plus and more.
std::string host_of(const fs::path& note) {
  const std::string name = note.filename();
  const std::size_t start = name.find('-') + 1;
  return name.substr(start, name.find('+') - start);
}

bool has_understood(const fs::path& note) {
  std::string letters;
  return !std::getline(std::ifstream(note), letters) || letters.ends_with(view::understood);
}

bool is_told_to_end() {
  sigset_t pending;
  return ::sigpending(&pending) == 0 && ::sigismember(&pending, SIGTERM) == 1;
}

// In the guardian. An agent that does not answer is left to be found lost.
void end_agents(const fs::path& folder, char order) {
  constexpr std::time_t seconds_to_answer = 3;
  constexpr std::time_t seconds_to_end = 120;
  std::vector<fs::path> notes = entries_in(folder, view::busy_note);
  for (const fs::path& note : notes) {
    const Descriptor file(::open(note.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    [[maybe_unused]] const auto written = ::write(file.get(), &order, 1);
  }
  const std::time_t start = std::time(nullptr);
  for (useconds_t pause = 250; !notes.empty(); pause = std::min(2 * pause, 16'000U)) {
    ::usleep(pause);
    notes = entries_in(folder, view::busy_note);
    const std::time_t waited = std::time(nullptr) - start;
    if (waited > seconds_to_answer && !std::ranges::all_of(notes, has_understood)) return;
    if (order == view::wait_for_work && (waited > seconds_to_end || is_told_to_end()))
      return end_agents(folder, view::kill_at_once);
    if (waited > seconds_to_end) return;
  }
}

// mpiexec waits for ever for a host that is cut off, so in a long run each is asked ever less often. Slurm does that
// for its own nodes.
class Lookout {
 public:
  explicit Lookout(fs::path folder) : folder_(std::move(folder)) {}

  bool has_lost_host() {
    constexpr std::time_t longest_pause = 300;
    const std::time_t now = std::time(nullptr);
    if (visits_ && visits_->are_over()) {
      lost = visits_->failures();
      visits_.reset();
    }
    if (!visits_ && lost.empty() && now > latest_ + pause_) {
      std::vector<Way> ways = ways_in(folder_);
      std::erase_if(ways, std::mem_fn(&Way::is_slurms));
      visits_.emplace(ways, view::just_answer, folder_);
      latest_ = now;
      pause_ = std::min(2 * pause_, longest_pause);
    }
    return !lost.empty();
  }

  std::set<std::string> lost;

 private:
  fs::path folder_;
  std::time_t latest_ = std::time(nullptr);
  std::time_t pause_ = 8;
  std::optional<Visits> visits_;
};

// What a rank has said as it gave up.
void require_seen_folder(const Exit& exit) {
  const std::string_view error = view::unseen_error;
  const std::size_t start = exit.error_text.find(error);
  if (start == std::string::npos) return;
  const std::string line = exit.error_text.substr(start, exit.error_text.find('\n', start) - start);
  throw InputError(printable(line.substr(error.find("host"))));
}

}  // namespace

RunRules settings_for_workers() {
  RunRules rules;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("OMP_") || variable.starts_with("KOKKOS_") || is_recorded_setting(variable))
      rules.add(view::carried_variable, std::string(variable.substr(0, variable.find('='))));
  }
  return rules;
}

RunRules Hosts::roll_call() const {
  RunRules rules;
  // A teamtune around this one calls the roll already, and may have to hear from its agents.
  if (!RunRules::inherited().has(view::hosts_folder)) rules.add(view::hosts_folder, folder());
  return rules;
}

void Hosts::require_every_rank() const {
  // The other ranks then have teamtunes of their own.
  if (launched_as().value_or(LaunchedAs()).may_have_others()) return;
  std::map<std::pair<std::string, int>, std::set<int>> launches;
  for (const fs::path& note : entries_in(folder(), view::ranks_note)) {
    std::ifstream lines(note);
    std::string launch;
    for (int rank = 0, size = 0; lines >> launch >> rank >> size;) launches[{launch, size}].insert(rank);
  }
  for (const auto& [launch, ranks] : launches) {
    const int size = launch.second;
    if (std::ssize(ranks) >= size) continue;
    int missing = 0;
    while (ranks.contains(missing)) ++missing;
    throw RunError(
        fmt::format("teamtune reached only {} of {} ranks, and not rank {}; every node must see {} and {}, "
                    "and a launcher other than mpiexec or srun must pass on the whole environment",
                    ranks.size(), size, missing, printable(folder().parent_path().string()),
                    agent_program().parent_path().string()));
  }
}

Exit Hosts::run(const CommandLine& command, const std::vector<int>& cpus, ProcessOptions options,
                RunRules rules) const {
  rules.add(view::hosts_folder, folder());
  rules.add(view::guarded);
  const CommandLine started = send_along(command, options.variables, rules);
  options.after_command = [&](bool has_succeeded) {
    end_agents(folder(), has_succeeded ? view::wait_for_work : view::kill_at_once);
  };
  options.if_abandoned = [first = options.if_abandoned] {
    if (first) first();
    remove_own_private_folders();
  };
  Lookout lookout(folder());
  options.is_overdue = [&, own = options.is_overdue] { return lookout.has_lost_host() || (own && own()); };
  Exit exit = run_process(started, cpus, options);
  exit.had_other_hosts =
      !entries_in(folder(), view::way_note).empty() || entries_in(folder(), view::ranks_note).size() > 1;
  settle(exit, lookout.lost);
  if (stop_requested()) return exit;
  require_seen_folder(exit);
  if ((exit.status == 0 || exit.status == view::unseen_status) && !exit.cut_short) require_every_rank();
  return exit;
}

void Hosts::settle(const Exit& exit, std::set<std::string> lost) const {
  const bool has_failed = exit.status != 0 || exit.cut_short || stop_requested();
  std::vector<Way> ways = ways_in(folder());
  std::erase_if(ways, [&](const Way& way) { return lost.contains(way.name()); });
  if (has_failed || !entries_in(folder(), view::folders_note).empty())
    lost.merge(Visits(ways, has_failed ? view::discard_files : view::collect_files, folder()).failures());
  // One that answers now has still died, if its agent has.
  for (const fs::path& note : lost.empty() ? entries_in(folder(), view::busy_note) : std::vector<fs::path>())
    lost.insert("host " + printable(host_of(note)));
  if (has_failed && exit.error_text.find("srun: error: Node failure") != std::string::npos) lost.insert("a node");
  if (lost.empty() || stop_requested()) return;
  throw RunError(fmt::format("{} died, was cut off or could not start {}, so that run counts for nothing",
                             in_a_list({lost.begin(), lost.end()}, "and", 5), agent_program().string()));
}

std::map<std::filesystem::path, std::filesystem::path> Hosts::written() const {
  std::map<fs::path, fs::path> files;
  for (const fs::path& collected : entries_in(folder(), view::collected_folder)) {
    for (const auto& [path, content] : written_files(collected))
      files.emplace(host_of(collected) + ':' + path.string(), content);
  }
  return files;
}

void Hosts::publish() const {
  if (entries_in(folder(), view::collected_folder).empty()) return;
  if (const auto failed = Visits(ways_in(folder()), view::publish_files, folder()).failures(); !failed.empty())
    fmt::print(stderr, "warning: {} did not get the files that the command creates there\n",
               in_a_list({failed.begin(), failed.end()}, "and", 5));
}

}  // namespace teamtune
