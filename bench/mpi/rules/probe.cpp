#include "mpi/rules/probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "mpi/placement.hpp"
#include "mpi/rules/forms.hpp"
#include "mpi/rules/paired_test.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/supervisor.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// The first line of the answers describes the world, and each later one answers a probe.
std::filesystem::path probes_file(const std::filesystem::path& folder) { return folder / "probes"; }
std::filesystem::path answers_file(const std::filesystem::path& folder) { return folder / "answers"; }

Json encode_probe(const Probe& probe) {
  return Json::array({probe.kind, probe.collective, probe.bytes, encode(probe.algorithm), probe.upper_bytes,
                      encode(probe.upper_algorithm), probe.form});
}

Probe decode_probe(const Json& json) {
  return {.kind = json.at(0),
          .collective = json.at(1),
          .bytes = json.at(2),
          .algorithm = decode_settings(json.at(3)),
          .upper_bytes = json.at(4),
          .upper_algorithm = decode_settings(json.at(5)),
          .form = json.at(6)};
}

void restart_alarm() {
  constexpr unsigned hung_after_seconds = 120;
  ::alarm(hung_after_seconds);
}

ProbeAnswer answer_to(const Probe& probe) {
  if (probe.kind == Probe::Kind::check) {
    const CallForm form = forms_of(probe.collective).at(probe.form);
    const bool is_right = is_right_in(form, probe.collective, probe.bytes, probe.upper_bytes, restart_alarm);
    return {.fault = is_right ? "" : "a rank got wrong data"};
  }
  if (probe.kind == Probe::Kind::crossover) {
    const auto [below, above] = bisect(
        probe.bytes, probe.upper_bytes, element_bytes(probe.collective),
        [&](std::int64_t bytes) { return wins(probe.collective, bytes, probe.upper_algorithm, probe.algorithm); });
    return {.values = {static_cast<double>(below), static_cast<double>(above)}};
  }
  const auto [seconds, ratios] = time_against(probe.collective, probe.bytes, probe.algorithm);
  return {.values = {seconds[0], seconds[1], ratios[0], ratios[1]}};
}

}  // namespace

Prober::Prober(std::vector<std::string> launcher, int ranks, std::filesystem::path folder)
    : command_(launcher_for(std::move(launcher), ranks)), ranks_(ranks), folder_(std::move(folder)) {
  command_.insert(command_.end(), {own_executable(), probe_flag, folder_});
}

std::vector<ProbeAnswer> Prober::ask(const std::vector<Probe>& probes, const Variables& variables) {
  std::vector<ProbeAnswer> answers = launch(probes, variables, true);
  answers.resize(probes.size());
  return answers;
}

std::vector<ProbeAnswer> Prober::ask_until_fault(std::span<const Probe> probes, const Variables& variables) {
  return launch(probes, variables, false);
}

// What is in flight is the first probe without an answer.
std::vector<ProbeAnswer> Prober::launch(std::span<const Probe> probes, const Variables& variables,
                                        bool goes_past_faults) {
  std::vector<ProbeAnswer> answers;
  const auto start = [&] {
    Json open = Json::array();
    for (const Probe& probe : probes.subspan(answers.size())) open.push_back(encode_probe(probe));
    replace_file(probes_file(folder_), [&](std::ostream& out) { out << dump(open); });
    replace_file(answers_file(folder_), [](std::ostream& /*empty*/) {});
    return run_process(command_, usable_cpus(), {.quiet = true, .leaves_launch = true, .variables = variables});
  };
  const auto diagnose = [&](Ending& ending) {
    const std::vector<ProbeAnswer> given = read_answers(ending.exit);
    answers.insert(answers.end(), given.begin(), given.end());
    if (!given.empty() && !given.back().fault.empty()) {
      ending.fault = Fault{.status = Status::wrong, .cause = given.back().fault};
    } else if (answers.size() < probes.size() || ending.exit.status != 0) {
      ending.fault = Fault{.status = Status::crashed, .cause = "the ranks died or hung: " + ending.exit.cause()};
    }
  };
  const auto blame = [&](const Fault& fault) {
    if (fault.status == Status::crashed) answers.push_back({.fault = fault.cause});
    return goes_past_faults && answers.size() < probes.size();
  };
  supervise({.start = start, .diagnose = diagnose, .blame = blame});
  return answers;
}

std::vector<ProbeAnswer> Prober::read_answers(const Exit& exit) {
  std::istringstream lines(read_file(answers_file(folder_)));
  std::string line;
  if (!std::getline(lines, line))
    throw RunError(
        fmt::format("{} did not start the ranks that check the rules: {}", command_.front(), exit.account()));
  const Json started = parse_json(line);
  if (started.at("ranks") != ranks_)
    throw RunError(
        fmt::format("the rules are for {} ranks, but {} started {}; --launcher must belong to this MPI "
                    "library, and have {{ranks}} for the number",
                    ranks_, command_.front(), dump(started.at("ranks"))));
  if (started.at("oversubscribed"))
    throw RunError(fmt::format("{} ranks are more than there are CPUs, so no rule could be timed", ranks_));
  nodes_ = started.at("nodes");
  std::vector<ProbeAnswer> answers;
  while (std::getline(lines, line) && Json::accept(line)) {
    const Json answer = parse_json(line);
    answers.push_back({.values = answer.at(0), .fault = answer.at(1)});
  }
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
  };
  std::string probes = ranks.rank() == 0 ? read_file(probes_file(folder)) : "";
  ranks.broadcast(probes);
  say({{"ranks", ranks.size()}, {"nodes", placement.nodes}, {"oversubscribed", placement.oversubscribed}});
  if (placement.oversubscribed) return;
  for (const Json& probe : parse_json(probes)) {
    restart_alarm();
    const ProbeAnswer answer = answer_to(decode_probe(probe));
    say(Json::array({answer.values, answer.fault}));
    if (!answer.fault.empty()) return;
  }
}

}  // namespace teamtune
