#include "run/supervisor/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>

#include "journal/failures.hpp"
#include "measure/interference.hpp"
#include "measure/tuning.hpp"
#include "measure/verdict.hpp"
#include "output/folder.hpp"
#include "output/summary.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/launched.hpp"
#include "run/command/space.hpp"
#include "run/supervisor/open_run.hpp"
#include "run/worker/assignment.hpp"
#include "run/worker/machine.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/measure/tuning_plan.hpp"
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

void take_up_again(const ProblemRecord& record, const Request& request, JournalWriter& journal) {
  if (request.retry_failed && std::ranges::any_of(record.measurements(), was_fatal)) journal.retry(record.id);
  if (const auto entry = make_entry(journal.state(), record); entry && entry->is_undecided())
    journal.reopened(record.id);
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
  const auto the_default = finalist_index(record.confirmation, record.default_config);
  if (!entry || !the_default) return std::nullopt;
  ProgramProof proof{.machine = id.machine,
                     .command = id.problem.text_or(command_axis_name, ""),
                     .compared = compared,
                     .default_seconds = {*entry->default_seconds}};
  if (entry->best.config == record.default_config) return proof;
  proof.winners = {{.id = id, .config = entry->best.config}};
  proof.default_seconds = record.confirmation[*the_default].seconds;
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

// Completes a plan that has its search, and then searches and confirms. `end` is that of the budget, if there is one.
void tune_runs(CommandExperiment& experiment, const ProblemId& id, TuningPlan plan, const Request& request, double end,
               JournalWriter& journal) {
  plan.effort = command_effort(request.quick, request.command == "sweep");
  plan.seed = request.seed;
  plan.on_measured = show_progress;
  if (request.budget_seconds > 0) plan.seconds_left = [end] { return end - seconds_now(); };
  if (const ProblemRecord* record = journal.state().find(id)) take_up_again(*record, request, journal);
  try {
    tune_problem(experiment, id, plan, journal);
  } catch (const std::runtime_error&) {
    journal.interrupted();
    throw;
  }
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

void require_one_teamtune(const std::string& command) {
  if (const auto launched = launched_as(); launched && launched->size > 1)
    throw InputError(fmt::format(
        "start one teamtune, and put the launcher in the command: teamtune {} -- mpiexec -n 2 ./app", command));
}

Judgement judgement_of(const Request& request) {
  Judgement judgement(OwnFigure(request.figure), request.result_from);
  if (judgement.time.is_rate) fmt::print(stderr, "note: each time below is that of one unit of the rate, 1 / rate\n");
  judgement.tolerance = request.tolerance;
  judgement.is_bitwise = request.bitwise;
  judgement.accepts_any_results = request.any_results;
  if (request.has_timeout) judgement.timeout_seconds = request.timeout_seconds;
  return judgement;
}

int run_command(Request request) {
  require_one_teamtune(request.command);
  const double end = seconds_now() + request.budget_seconds;
  std::vector<Axis> axes;
  for (const auto& [name, list] : split_axes(request.axes)) axes.push_back(command_axis(name, list));
  const Space space = command_space(axes, request.rules, whole_cpus());
  const auto command_for = [&](const Settings& config) { return filled(request.application, config); };
  Judgement judgement = judgement_of(request);
  const CommandLine the_default = command_for(space.front().config);
  if (request.dry_run) {
    fmt::print("{} configs, of which {} are allowed; the default is {}\n", space.size(),
               std::ranges::count(space, "", &Candidate::skip_reason), printable(shell_text(the_default)));
    return 0;
  }

  const Settings facts = program_facts(request, the_default);
  const Machine machine{.id = digest(facts.key()), .facts = facts, .warnings = {}};
  const std::string input = printable(input_file());
  const ProblemId id{.machine = machine.id,
                     .workload = program_name(the_default),
                     .problem = problem_of(request, space.front().config, input)};
  if (request.out.empty()) request.out = default_folder(request, id.key());
  std::vector<CommandLine> commands;
  for (const Candidate& candidate : space) {
    if (candidate.skip_reason.empty()) commands.push_back(command_for(candidate.config));
  }
  PrivateFiles files(commands, request.files, request.out);
  const bool has_new_input = require_unchanged_programs(request, space, input);
  catch_stop_signals();
  OpenRun run(request, request.out);
  const Journal& journal = run.journal().state();
  int status = 0;
  try {
    CommandExperiment experiment(
        space, [&](const Settings& config) { return Invocation{.command = command_for(config)}; }, std::move(judgement),
        files);
    require_same_machine(journal, machine, request.out);
    run.journal().machine(machine);
    TuningPlan plan{.effort = {}, .request = request_digest(request, axes), .make_search = {}};
    plan.roles = [&](const Space& /*space*/) { return command_roles(axes); };
    plan.make_search = search_for(request, id, journal, plan.roles);
    plan.cpp = [&](const Measurement& finalist) { return printable(shell_text(command_for(finalist.config))); };
    if (has_new_input && journal.find(id) != nullptr) run.journal().reopened(id);
    tune_runs(experiment, id, plan, request, end, run.journal());
    // It reads the runs' files, which publishing moves away.
    const auto proof = experiment.has_run() ? proof_of(journal, id, experiment.compared()) : std::nullopt;
    experiment.publish_files();
    if (proof) {
      run.journal().program(*proof);
      fmt::print("{}\n\n", program_sentence(*proof));
    }
    if (!experiment.has_run())
      fmt::print(stderr, "note: nothing was run, as {} has all of this already\n", request.out.string());
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    status = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
  }
  if (run.write_results(status))
    fmt::print("{}{}", summarize(journal, {journal.find(id)}), where_results_are(request.out));
  return status;
}

}  // namespace teamtune
