#include "mpi/rules/probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "mpi/placement.hpp"
#include "mpi/rules/format.hpp"
#include "mpi/rules/forms.hpp"
#include "mpi/rules/paired_test.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/hosts.hpp"
#include "platform/process/supervisor.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(Probe, kind, rule, rival, form, values, fault)

namespace {

// The first line of the answers describes the world, and each later one answers a probe.
std::filesystem::path probes_file(const std::filesystem::path& folder) { return folder / "probes"; }
std::filesystem::path answers_file(const std::filesystem::path& folder) { return folder / "answers"; }

void restart_alarm() {
  constexpr unsigned hung_after_seconds = 120;
  ::alarm(hung_after_seconds);
}

void answer(Probe& probe) {
  const MpiRule& rule = probe.rule;
  if (probe.kind == Probe::Kind::check) {
    if (!is_right_in(forms_of(rule.collective).at(probe.form), rule.collective, rule.from, rule.to, restart_alarm))
      probe.fault = "a rank got wrong data";
  } else if (probe.kind == Probe::Kind::crossover) {
    const auto [below, above] = bisect(rule.from, rule.to, element_bytes(rule.collective), [&](std::int64_t bytes) {
      return wins(rule.collective, bytes, probe.rival, rule.algorithm);
    });
    probe.values = {static_cast<double>(below), static_cast<double>(above)};
  } else {
    const auto [seconds, ratios] = time_against(rule.collective, rule.from, rule.algorithm);
    probe.values = {seconds[0], seconds[1], ratios[0], ratios[1]};
  }
}

}  // namespace

Prober::Prober(std::vector<std::string> launcher, int ranks, std::filesystem::path folder, bool takes_any_size)
    : command_(launcher_for(std::move(launcher), ranks)),
      ranks_(ranks),
      folder_(std::move(folder)),
      takes_any_size_(takes_any_size) {
  command_.insert(command_.end(), {own_executable(), probe_flag, folder_});
}

std::vector<Probe> Prober::ask(const std::vector<Probe>& probes, const Variables& variables) {
  std::vector<Probe> answers = launch(probes, variables, true);
  answers.resize(probes.size());
  return answers;
}

std::vector<Probe> Prober::ask_once(const std::vector<Probe>& probes) {
  std::vector<Probe> open = probes;
  std::erase_if(open, [&](const Probe& probe) { return answered_.contains(dump(probe)); });
  for (std::size_t i = 0; const Probe& given : open.empty() ? open : ask(open)) answered_[dump(open[i++])] = given;
  std::vector<Probe> answers;
  answers.reserve(probes.size());
  for (const Probe& probe : probes) answers.push_back(answered_.at(dump(probe)));
  return answers;
}

RankSpread Prober::spread() {
  if (spread_.ranks == 0) ask({});
  return spread_;
}

std::vector<Probe> Prober::ask_until_fault(const std::vector<Probe>& probes, const Variables& variables) {
  return launch(probes, variables, false);
}

Variables Prober::load(const std::vector<MpiRule>& rules) const {
  rule_format().write(joined(rules), folder_ / "rules");
  return rule_format().variables(folder_ / "rules");
}

// What is in flight is the first probe without an answer.
std::vector<Probe> Prober::launch(const std::vector<Probe>& probes, const Variables& variables, bool goes_past_faults) {
  std::vector<Probe> answers;
  const auto start = [&] {
    const Json open = std::vector(probes.begin() + std::ssize(answers), probes.end());
    replace_file(probes_file(folder_), [&](std::ostream& out) { out << dump(open); });
    replace_file(answers_file(folder_), [](std::ostream& /*empty*/) {});
    return Hosts(folder_.parent_path())
        .run(command_, usable_cpus(), {.quiet = true, .leaves_launch = true, .variables = variables},
             settings_for_workers());
  };
  const auto diagnose = [&](Ending& ending) {
    const std::vector<Probe> given = read_answers(ending.exit);
    answers.insert(answers.end(), given.begin(), given.end());
    if (!given.empty() && !given.back().fault.empty()) {
      ending.fault = Fault{.status = Status::wrong, .cause = given.back().fault};
    } else if (answers.size() < probes.size() || ending.exit.status != 0) {
      ending.fault = Fault{.status = Status::crashed, .cause = "the ranks died or hung: " + ending.exit.cause()};
    }
  };
  const auto blame = [&](const Fault& fault) {
    if (fault.status == Status::crashed)
      answers.emplace_back(answers.size() < probes.size() ? probes[answers.size()] : Probe()).fault = fault.cause;
    return goes_past_faults && answers.size() < probes.size();
  };
  supervise({.start = start, .diagnose = diagnose, .blame = blame});
  return answers;
}

std::vector<Probe> Prober::read_answers(const Exit& exit) {
  std::istringstream lines(read_file(answers_file(folder_)));
  std::string line;
  if (!std::getline(lines, line))
    throw RunError(
        fmt::format("{} did not start the ranks that check the rules: {}", command_.front(), exit.account()));
  const Json started = parse_json(line);
  if (started.at("ranks") != ranks_ && !takes_any_size_)
    throw RunError(
        fmt::format("the rules are for {} ranks, but {} started {}; --launcher must belong to this MPI "
                    "library, and have {{ranks}} for the number",
                    ranks_, command_.front(), dump(started.at("ranks"))));
  if (started.at("oversubscribed"))
    throw RunError(fmt::format("{} ranks are more than there are CPUs, so no rule could be timed", ranks_));
  spread_ = {.ranks = started.at("ranks"), .nodes = started.at("nodes")};
  std::vector<Probe> answers;
  while (std::getline(lines, line) && is_json(line)) answers.push_back(parse_json(line));
  return answers;
}

void answer_probes(const std::filesystem::path& folder) {
  die_with_parent();
  forbid_core_files();
  const World& ranks = start_world();
  // A library's own handlers print a backtrace, which hangs when the crash was inside malloc.
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS}) std::signal(signal, SIG_DFL);
  const Placement placement = place_ranks();
  run_on({placement.cpus.front()});
  const auto say = [&](const Json& line) {
    if (ranks.rank() == 0) std::ofstream(answers_file(folder), std::ios::app) << dump(line) + '\n';
    // A rank that went on and died before the line was written would get the wrong probe blamed. No rule governs this.
    ranks.any(false);
  };
  std::string probes = ranks.rank() == 0 ? read_file(probes_file(folder)) : "";
  ranks.broadcast(probes);
  say({{"ranks", ranks.size()}, {"nodes", placement.nodes}, {"oversubscribed", placement.oversubscribed}});
  if (placement.oversubscribed) return;
  for (Probe probe : parse_json(probes)) {
    restart_alarm();
    answer(probe);
    say(probe);
    if (!probe.fault.empty()) return;
  }
}

}  // namespace teamtune
