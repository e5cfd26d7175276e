#include "supervisor/hooked_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>

#include "plan/plan_file.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/tools.hpp"
#include "supervisor/command.hpp"

namespace teamtune {
namespace {

// Kernels with few launches need several runs, and each config that crashes needs another.
constexpr int most_search_runs = 12;
constexpr int most_crashes = 24;
// Some configs are many times as slow as the program's own.
constexpr double slowest_run_factor = 30;

}  // namespace

HookedProgram::HookedProgram(const Request& request, const SiteRuns& sites)
    : request_(request),
      command_(filled(request.application, {})),
      end_(sites.end),
      limit_seconds_(request.timeout_seconds + (slowest_run_factor * sites.seconds)) {
  if (!sites.labels.empty()) with_sites_ = {{"TEAMTUNE_TABLE", std::filesystem::absolute(request.out / "table.json")}};
}

Variables HookedProgram::answering(const std::vector<hooks::Answer>& answers) const {
  Variables variables = hook_variables();
  variables.insert(variables.end(), with_sites_.begin(), with_sites_.end());
  variables.emplace_back(hooks::answers_variable, hooks::pack(answers));
  return variables;
}

Exit HookedProgram::run_once(const Variables& variables, Transcript* transcript) const {
  return run_process(command_, usable_cpus(),
                     {.quiet = true,
                      .shares_input = true,
                      .max_seconds = limit_seconds_,
                      .variables = variables,
                      .transcript = transcript});
}

void HookedProgram::require_success(const Exit& exit) const {
  if (stop_requested()) throw RunError("stopped; the same command resumes");
  if (exit.status == 0 && !exit.cut_short) return;
  throw RunError(printable(
      fmt::format("{} failed under Kokkos's tuning hooks, so no answer is kept: {}", program_name(command_),
                  exit.cut_short ? "it was still running after " + format_seconds(limit_seconds_) : exit.account())));
}

Gathered HookedProgram::count(const Variables& variables, Transcript* transcript) const {
  const ScratchFolder tallies(request_.out / ".tallies-");
  // The library for the hooks counts too, and being named later takes the place of the one that only counts.
  Variables all = counting_variables(tallies.path(), false);
  all.insert(all.end(), variables.begin(), variables.end());
  require_success(run_once(all, transcript));
  return Gathered(tallies.path());
}

void HookedProgram::require_matches(const Transcript& transcript) const {
  const Judgement judgement = judgement_of(request_);
  const Reading reading(transcript, judgement.time, judgement.result);
  std::string fault = judgement.result ? fault_in_results(reading.results()) : "";
  if (judgement.time && !reading.seconds()) fault = reading.time_fault();
  if (!fault.empty()) throw InputError(fmt::format("{}: {}", program_name(command_), fault));
}

bool HookedProgram::search(const hooks::SearchPlan& plan, JournalWriter& journal) const {
  replace_file(plan_file(request_.out), [&](std::ostream& out) { out << hooks::pack(plan); });
  Variables variables = answering({});
  variables.emplace_back(hooks::search_variable, std::filesystem::absolute(plan_file(request_.out)));
  const auto is_finished = [&](const auto& problem) { return !journal.state().find(problem.second)->finished.empty(); };

  int runs = 0;
  int crashes = 0;
  while (!std::ranges::all_of(plan.problems, is_finished) && runs < most_search_runs && crashes < most_crashes) {
    if (request_.budget_seconds > 0 && runs + crashes > 0 && seconds_now() > end_) return false;
    fmt::print(stderr, "teamtune: searching through Kokkos's tuning hooks, run {}\n", runs + crashes + 1);
    journal.release();
    const Exit exit = run_once(variables);
    journal.acquire();
    ++(blame_config_in_flight(exit, journal) ? crashes : runs);
  }
  for (const auto& problem : plan.problems) {
    if (!is_finished(problem)) journal.finished(problem.second, plan.request);
  }
  return true;
}

bool HookedProgram::blame_config_in_flight(const Exit& exit, JournalWriter& journal) const {
  if (stop_requested()) journal.interrupted();
  const auto suspect = journal.state().in_flight();
  if (!suspect || !suspect->config) {
    require_success(exit);
    return false;
  }
  const Status status = exit.cut_short ? Status::timeout : Status::crashed;
  const std::string reason = exit.cut_short ? "cut short after " + format_seconds(exit.seconds) : exit.account();
  journal.measurement(suspect->id, {.config = *suspect->config, .status = status, .reason = reason});
  fmt::print(stderr, "{}\n",
             printable(fmt::format("{}: {} with {}: {}", to_string(status), suspect->id.text(), suspect->config->text(),
                                   reason)));
  return true;
}

}  // namespace teamtune
