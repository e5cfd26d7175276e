#include "run/command/tuning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "measure/interference.hpp"
#include "measure/verdict.hpp"
#include "output/summary.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/process/tools.hpp"
#include "run/command/experiment.hpp"
#include "run/command/kind.hpp"
#include "run/command/space.hpp"
#include "run/supervisor/open_run.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/folder_files.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "table/findings.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

std::vector<std::string> axis_names(const Request& request) {
  std::vector<std::string> names;
  for (const auto& [name, list] : split_axes(request.axes)) names.push_back(name);
  return names;
}

void show_progress(const Measurement& latest, double /*share_done*/) {
  if (latest.status == Status::skipped) return;
  const std::string outcome = latest.status == Status::ok
                                  ? format_seconds(quiet_time(latest.seconds))
                                  : fmt::format("{}: {}", to_string(latest.status), latest.reason);
  fmt::print(stderr, "{}\n", printable(fmt::format("{}: {}", latest.config.text(), outcome)));
}

// The journal keeps what rules have ruled out, and what differed from the default. So other ones are another problem.
Settings problem_of(const Request& request, const Settings& default_config, const std::string& input) {
  Settings problem{{command_axis_name, printable(shell_text(request.application))}};
  if (!input.empty()) problem.set("stdin", input);
  if (!request.rules.empty()) problem.set("where", fmt::to_string(fmt::join(request.rules, "; ")));
  problem.set("default", default_config.text());
  return problem;
}

// Returns whether any other file has changed. That may be one which the command only writes.
bool require_unchanged_programs(const Request& request, const Space& space, const std::string& input) {
  const auto journal = journal_file(request.out);
  if (!std::filesystem::exists(journal)) return false;
  std::set<std::string> arguments{input};
  const Journal earlier = read_journal(journal);
  for (const ProblemRecord& record : earlier.problems()) {
    for (const Candidate& candidate : space) {
      if (record.find(candidate.config) != nullptr)
        std::ranges::move(filled(request.application, candidate.config), std::inserter(arguments, arguments.end()));
    }
  }
  if (earlier.problems().empty()) return false;
  const ChangedFiles changed = files_changed_since(journal, arguments);
  if (!changed.programs.empty())
    throw InputError(fmt::format("{} has changed since {} was measured; choose another --out",
                                 fmt::join(changed.programs, ", "), request.out.string()));
  if (!changed.others.empty())
    fmt::print(stderr,
               "warning: {} has changed since {} was measured, so its finalists run again; for a new search, choose "
               "another --out\n",
               fmt::join(changed.others, ", "), request.out.string());
  return !changed.others.empty();
}

// The finalists' turns were whole runs, with the winner and without.
std::optional<ProgramProof> proof_of(const Journal& journal, const ProblemId& id, const std::string& compared) {
  const ProblemRecord& record = *journal.find(id);
  const auto entry = make_entry(journal, record);
  const auto default_index = finalist_index(record.confirmation, record.default_config);
  if (!entry || !default_index) return std::nullopt;
  ProgramProof proof{.machine = id.machine,
                     .command = id.problem.text_or(command_axis_name, ""),
                     .compared = compared,
                     .default_seconds = {*entry->default_seconds}};
  if (entry->best.config == record.default_config) return proof;
  proof.winners = {{.id = id, .config = entry->best.config}};
  proof.default_seconds = record.confirmation[*default_index].seconds;
  proof.seconds = record.confirmation[*finalist_index(record.confirmation, entry->best.config)].seconds;
  return proof;
}

Settings program_facts(const Request& request, const CommandLine& command) {
  const double threads = asked_threads().value_or(0);
  Settings facts = build_facts();
  facts.update(method_facts(request, true));
  facts.update({{"backend", "any"},
                {"threads", threads >= 1 ? std::floor(threads) : static_cast<double>(usable_cpus().size())},
                {"kokkos", "any"},
                {"mpi", "any"},
                {"compiler", "any"},
                {"build", digest_of_programs(command)},
                {site_fact, tuned_in_command}});
  const FigureOptions& figure = request.figure;
  for (const auto& [name, value] :
       {std::pair("time_from", figure.time_from), {"rate_from", figure.rate_from}, {"time_unit", figure.time_unit}}) {
    if (!value.empty()) facts.set(name, printable(value));
  }
  if (request.any_results) facts.set("results", "any");
  if (!request.result_from.empty()) facts.set("result_from", printable(request.result_from));
  return facts;
}

}  // namespace

bool has_command_axes(const Request& request) {
  const auto axes = axis_names(request);
  const auto used = placeholders(request.application, axes);
  for (const std::string& name : used) {
    if (std::ranges::count(axes, name) == 0)
      throw InputError(
          fmt::format("the command has {{{0}}}; give its values with --axis {0}=V1,V2, or write "
                      "{{{{{0}}}}} for the braces themselves",
                      name));
  }
  for (const std::string& name : axes) {
    if (!used.empty() && std::ranges::count(used, name) == 0)
      throw InputError(fmt::format("the command has no {{{0}}} for --axis {0}", name));
  }
  return !used.empty();
}

int run_command(Request request) {
  require_one_teamtune(request.command);
  const double end = seconds_now() + request.budget_seconds;
  std::vector<Axis> axes;
  for (const auto& [name, list] : split_axes(request.axes)) axes.push_back(command_axis(name, list));
  const Space space = command_space(axes, request.rules, whole_cpus());
  const auto command_for = [&](const Settings& config) { return filled(request.application, config); };
  const Patterns patterns(request);
  const CommandLine default_command = command_for(space.front().config);
  if (request.dry_run) {
    fmt::print("{} configs, of which {} are allowed; the default is {}\n", space.size(),
               std::ranges::count(space, "", &Candidate::skip_reason), printable(shell_text(default_command)));
    return 0;
  }

  const Settings facts = program_facts(request, default_command);
  const Machine machine{.id = digest(facts.key()), .facts = facts, .warnings = {}};
  const std::string input = printable(input_file());
  const ProblemId id{.machine = machine.id,
                     .workload = program_name(default_command),
                     .problem = problem_of(request, space.front().config, input)};
  if (request.out.empty()) request.out = default_folder(request, id.key());
  std::vector<CommandLine> commands;
  for (const Candidate& candidate : space) {
    if (candidate.skip_reason.empty()) commands.push_back(command_for(candidate.config));
  }
  PrivateFiles files(commands, request.files, request.out, tuned_variables(request.application));
  const bool has_new_input = require_unchanged_programs(request, space, input);
  catch_stop_signals();
  OpenRun run(request, request.out);
  JournalWriter& journal = run.journal();
  const CommandKind kind(request.application, axes);
  WorkloadSpec spec{.name = id.workload, .run = {}, .kind = &kind};
  kind.declare(spec);
  const Workload workload(std::move(spec));
  const Job job{.workload = &workload, .request = request_digest(request, axes)};
  const int status = run.attempt([&] {
    require_same_machine(journal.state(), machine, request.out);
    journal.machine(machine);
    if (const ProblemRecord* record = journal.state().find(id)) {
      if (has_new_input) journal.reopened(id);
      reopen(*record, request, journal);
    }
    CommandExperiment experiment(space, request, patterns, files);
    Driver(request, journal).take_step(experiment, {.job = job, .id = id, .end = end, .on_measured = show_progress});
    // It reads the runs' files, which publishing moves away.
    const auto proof = experiment.has_run() ? proof_of(journal.state(), id, experiment.compared()) : std::nullopt;
    experiment.publish_files();
    if (proof) {
      journal.program(*proof);
      fmt::print("{}\n\n", program_sentence(*proof));
    }
    if (!experiment.has_run())
      fmt::print(stderr, "note: nothing was run, as {} has all of this already\n", request.out.string());
  });
  return run.conclude(status, [&](const Journal& state) {
    const ProblemRecord* record = state.find(id);
    if (record != nullptr) fmt::print("{}", summarize(state, {record}));
    return Conclusion();
  });
}

}  // namespace teamtune
