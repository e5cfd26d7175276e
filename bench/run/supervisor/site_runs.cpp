#include "run/supervisor/site_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <teamtune/errors.hpp>

#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/process/source_lines.hpp"
#include "platform/process/tools.hpp"
#include "platform/process/topology.hpp"
#include "run/supervisor/blame.hpp"
#include "run/supervisor/culprits.hpp"
#include "run/supervisor/passes.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/site/in_place.hpp"
#include "runtime/site/shares.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "table/entries.hpp"

namespace teamtune {
namespace {

using Event = SiteEvent::Kind;

// These runs put back what the program's own launches left, but the program need not repeat its last digits itself.
constexpr auto any_rounding = Leeway::Reorders::floats;

// What came before the latest problem is the application's own output.
std::string latest_error_text(const Exit& exit) {
  const auto progress = exit.error_text.rfind(site_progress_prefix);
  const auto start = progress == std::string::npos ? 0 : exit.error_text.find('\n', progress);
  return start == std::string::npos ? "" : exit.error_text.substr(start);
}

std::vector<std::string> distinct(const std::vector<SiteEvent>& events, Event kind) {
  std::set<std::string> names;
  for (const SiteEvent& event : events) {
    if (event.kind == kind) names.insert(kind == Event::has_axis ? event.text : event.id.workload);
  }
  return {names.begin(), names.end()};
}

// Names can be checked only once the application has run.
void require_named_things(const Request& request, const std::vector<SiteEvent>& events) {
  const auto labels = distinct(events, Event::reached);
  if (labels.empty()) {
    throw InputError(
        fmt::format("{} reached no site{}; build it with -DCMAKE_PROJECT_INCLUDE={}, and have any launcher pass {} on",
                    request.application.front(), request.axes.empty() ? "" : ", and has no {name} for an --axis",
                    instrument_script().string(), site_variable));
  }
  for (const std::string& name : request.workloads) {
    if (std::ranges::count(labels, name) == 0)
      throw InputError(fmt::format("the command reached no site '{}'; {}", name, suggest(name, labels)));
  }
  if (const auto axes = distinct(events, Event::has_axis); !axes.empty())
    require_known_axes(split_axes(request.axes), axes);
}

// An exchange is tuned on stand-ins, and so can spoil nothing.
bool is_kernel(const Journal& journal, const ProblemId& id) { return !has_world(journal.machine(id.machine).facts); }

// Reading a large program's tables of lines takes seconds, so it is done only for what this build has not tuned yet.
void add_sources(std::vector<Share>& shares, std::vector<CallStack> stacks, const std::vector<SiteEvent>& survey,
                 const Journal& journal) {
  const auto described = std::ranges::find(survey, Event::described, &SiteEvent::kind);
  const std::string machine = described != survey.end() ? described->id.machine : "";
  for (std::size_t i = 0; i < shares.size(); ++i) {
    Share& share = shares[i];
    if (const ProblemRecord* record = journal.find({machine, share.id.workload, share.id.problem}))
      share.source = source_of(*record);
    if (!share.source.empty() || !share.why_not.empty()) stacks[i] = {};
  }
  const std::vector<std::string> lines = source_lines(stacks);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (!lines[i].empty()) shares[i].source = lines[i];
  }
}

// A rank has left one to another, whose own launches then could tell nothing.
bool has_missed_problem(const std::vector<SiteEvent>& events, const Journal& journal) {
  return std::ranges::any_of(events, [&](const SiteEvent& event) {
    const ProblemRecord* record = event.kind == Event::deferred ? journal.find(event.id) : nullptr;
    return record != nullptr && record->measurements().empty() && record->abandoned.empty();
  });
}

// The same on every machine.
std::string problem_key(const ProblemId& id) { return ProblemId{{}, id.workload, id.problem}.key(); }

// `events` are those of the winner's problem.
std::optional<KernelFault> fault_of(const Winner& winner, const std::vector<SiteEvent>& events) {
  int doubts = 0;
  std::string doubt;
  for (const SiteEvent& event : events) {
    if (event.kind == Event::wrong)
      return KernelFault{winner, fmt::format("on launch {}, {}", event.launch, event.text), event.launch};
    doubts += event.kind == Event::doubted ? 1 : (event.kind == Event::cleared ? -1 : 0);
    if (event.kind == Event::doubted) doubt = fmt::format("on launch {}, {}", event.launch, event.text);
  }
  if (doubts == 0) return std::nullopt;
  return KernelFault{winner, doubt +
                                 "; no other launch showed that to be rounding in a sum that cancels. If it is, allow "
                                 "an amount with tolerance(share, amount) at the site, or with --tolerance"};
}

}  // namespace

SiteRuns::SiteRuns(const Request& request, Program& program, JournalWriter& journal)
    : request_(request),
      program_(program),
      journal_(journal),
      plan_{.request = request, .cache_bytes = request.cold_cache ? last_level_cache_bytes(usable_cpus()) : 0},
      run_seconds_(program.wall_seconds()) {
  if (!request.table.empty()) plan_.request.table = std::filesystem::absolute(request.table);
}

void SiteRuns::set_limits(bool is_instrumented) {
  const double plain_seconds = program_.wall_seconds();
  plan_.checking_seconds = request_.quick ? 1 : 10;
  plan_.checking_factor = request_.quick || request_.budget_seconds > 0 ? 1 : 5;
  if (request_.budget_seconds > 0) {
    // The checks and the proof take about seven runs, and without them the table gets no winner.
    const double left = program_.end_of_budget() - (0.05 * request_.budget_seconds) - seconds_now();
    plan_.checking_seconds = std::clamp(left / 10, 0.0, plan_.checking_seconds);
    plan_.deadline = seconds_now() + std::max(left / 3, left - plan_.checking_seconds - (7 * plain_seconds));
  } else if (is_instrumented && request_.command == "tune") {
    // A whole program has too many kernels to give each all that it could use. With the checks, this is ten plain runs
    // and a minute.
    end_of_checks_ = program_.start() + (10 * plain_seconds) + 60;
    plan_.deadline = end_of_checks_ - (2 * run_seconds_) - (2 * plan_.checking_seconds);
  }
  plan_.is_limited = plan_.deadline > 0;
}

// Three runs give a winner its interval. The first has the searches, and so gets the most.
double SiteRuns::seconds_for_searches() const {
  if (!plan_.is_limited) return HUGE_VAL;
  const double left = plan_.deadline - seconds_now();
  const double runs = request_.wants_fresh_workers() ? processes_for_interval : 1;
  return (runs > 1 ? 0.6 : 0.9) * std::max(left / 4, left - (runs * run_seconds_));
}

void SiteRuns::survey() {
  SitePlan plan = plan_;
  plan.purpose = SitePlan::Purpose::survey;
  const ProgramRun run = program_.run_with_plan(plan);
  run_seconds_ = std::max(run_seconds_, run.exit.seconds);
  // If it has failed, the next run will say so.
  if (run.exit.status == 0) require_named_things(request_, run.events);
  set_limits(std::ranges::any_of(run.events, &SiteEvent::is_instrumented));
  std::vector<SiteEvent> kernels = run.events;
  // Another command may have reached another kernel under the same label.
  const auto note = [&](const ProblemId& id, const Settings& facts) {
    if (id.problem.find(kernel_axis) != nullptr) plan_.shared_names.insert(shared_name(id));
    if (const Value* kernel = facts.find(kernel_fact); kernel != nullptr && request_.table.empty())
      kernels.push_back({.kind = Event::timed, .id = id, .text = kernel->text()});
  };
  for (const ProblemRecord& record : journal_.state().problems()) {
    if (!record.confirmation.empty()) note(record.id, record.confirmation.front().facts);
  }
  for (const TableRow& row : request_.table.empty() ? std::vector<TableRow>() : read_table(request_.table))
    note({.machine = {}, .workload = row.workload, .problem = row.problem}, row.facts);
  add_shared_names(plan_, kernels);
  std::vector<CallStack> stacks = share_out(plan_, run.events, seconds_for_searches());
  add_sources(plan_.shares, std::move(stacks), run.events, journal_.state());
  if (run.exit.status == 0) survey_run_ = {.seconds = run.exit.seconds, .events = run.events};
}

bool SiteRuns::has_time_to_tune() const {
  return !plan_.is_limited || seconds_now() <= last_start(plan_.deadline, run_seconds_);
}

bool SiteRuns::wants_another_run() const {
  return std::ranges::any_of(events_, [&](const SiteEvent& event) {
    const ProblemRecord* record = event.kind == Event::met ? journal_.state().find(event.id) : nullptr;
    return record != nullptr && !record->measurements().empty() &&
           next_site_step(*record, plan_, event.text) != Step::none;
  });
}

ProgramRun SiteRuns::run_past_bad_configs() {
  ProgramRun run;
  const auto start = [&] {
    try {
      run = program_.run_with_plan(plan_);
    } catch (...) {
      std::ranges::move(read_events(request_.out), std::back_inserter(events_));
      throw;
    }
    events_.insert(events_.end(), run.events.begin(), run.events.end());
    return run.exit;
  };
  const auto diagnose = [](Ending& ending) {
    Exit& exit = ending.exit;
    exit.error_text = latest_error_text(exit);
    // Without a note, another rank may have failed, unless it is an end that no launcher gives for that.
    if (!ending.fault && exit.status == 0) ending.fault = Fault{.status = Status::crashed, .cause = exit.cause()};
    if (!ending.fault && exit.signal == SIGKILL) ending.fault = Fault{.status = {}, .cause = exit.cause()};
    if (exit.cut_short) ending.fault.reset();
  };
  supervise_on_journal(request_, request_.out, journal_, start, diagnose);
  std::map<std::string, ProblemId> unblamed;
  for (const SiteEvent& event : run.events) {
    if (event.kind == Event::claimed) unblamed.emplace(event.id.key(), event.id);
    if (event.kind == Event::released || event.kind == Event::worked) unblamed.erase(event.id.key());
  }
  if (const auto work = journal_.state().in_flight()) {
    journal_.interrupted();
    unblamed.emplace(work->id.key(), work->id);
  }
  for (const auto& [key, id] : unblamed)
    run.events.push_back({.kind = Event::worked, .id = id, .seconds = run.exit.seconds, .launch = 1});
  return run;
}

void SiteRuns::leave_alone(const std::string& name, const std::string& reason) {
  plan_.left_alone.insert(name);
  const Journal& journal = journal_.state();
  for (const ProblemRecord& record : journal.problems()) {
    if (site_name(record.id) == name && journal.machines_of_last_command().contains(record.id.machine) &&
        is_kernel(journal, record.id))
      withdraw(record.id, reason, journal_);
  }
}

// `plan` does again what spoilt the run, at whichever sites it does not leave alone. False when none is to blame.
bool SiteRuns::leave_spoilers_alone(SitePlan plan, const std::set<std::string>& suspects, const std::string& fault) {
  const auto fault_with = [&](const std::vector<std::string>& names) {
    for (const SiteEvent& event : events_) {
      if (event.kind == Event::reached) plan.left_alone.insert(site_name(event.id));
    }
    for (const std::string& name : names) plan.left_alone.erase(name);
    return program_.difference(program_.run_with_plan(plan), any_rounding);
  };
  const auto culprits = find_culprits<std::string>({suspects.begin(), suspects.end()}, fault, fault_with);
  for (const auto& [name, found] : culprits) {
    leave_alone(name, fmt::format("with further launches of it, the program went another way: {}. The kernel may "
                                  "change memory that Kokkos has not allocated, or a message may land in its Views",
                                  found));
  }
  return !culprits.empty();
}

// True when the run went another way for the tuning of some sites, which are left alone from now on.
bool SiteRuns::has_spoilt_run(const ProgramRun& run) {
  SitePlan replay = plan_;
  replay.purpose = SitePlan::Purpose::check;
  std::set<std::string> suspects;
  bool has_tuned_exchange = false;
  for (const SiteEvent& event : run.events) {
    if (event.kind != Event::worked) continue;
    if (!is_kernel(journal_.state(), event.id)) {
      has_tuned_exchange = true;
      continue;
    }
    suspects.insert(site_name(event.id));
    replay.held[site_name(event.id)].push_back({.number = event.launch, .seconds = std::min(event.seconds, 5.0)});
  }
  replace_file(program_.table_file(), [](std::ostream& out) { write_table(out, {}, {}); });
  const bool has_failed = run.exit.status != 0 || run.exit.cut_short;
  const std::string fault = suspects.empty() && !has_failed ? "" : program_.difference(run, any_rounding);
  // A program that counts its MPI calls shows the tuning of an exchange, which is no kernel's fault.
  const bool is_in_doubt = has_tuned_exchange && !fault.empty() && !suspects.empty();
  const std::string of_kernels =
      is_in_doubt ? program_.difference(program_.run_with_plan(replay), any_rounding) : fault;
  if (!of_kernels.empty() && leave_spoilers_alone(replay, suspects, of_kernels)) return true;
  if (has_failed) {
    throw RunError(fmt::format("{} failed outside any config, and only while it was tuned: {}",
                               printable(request_.application.front()), fault));
  }
  return false;
}

void SiteRuns::tune() {
  const bool is_first = events_.empty();
  if (is_first) survey();
  bool has_worked = false;
  bool has_learnt = false;
  const auto run_pass = [&](const Pass& pass) {
    if (pass.number > 0)
      fmt::print(stderr, "{}running the command again, to measure in a fresh process\n", site_progress_prefix);
    const bool has_searches = is_first && pass.number == 0;
    plan_.may_search = has_searches || !plan_.is_limited;
    if (plan_.is_limited)
      plan_.seconds_to_spend =
          has_searches ? seconds_for_searches() : (plan_.deadline - seconds_now() - run_seconds_) / 2;
    while (true) {
      Stopwatch watch;
      const ProgramRun run = run_past_bad_configs();
      const double seconds = watch.lap();
      if (run.exit.status == 0) require_named_things(request_, events_);
      has_worked = std::ranges::count(run.events, Event::worked, &SiteEvent::kind) > 0;
      has_learnt = false;
      for (const SiteEvent& event : run.events) {
        if (event.kind == Event::far_view)
          has_learnt = plan_.far_views[site_name(event.id)].insert(event.text).second || has_learnt;
      }
      if (!plan_.takes_turns && has_missed_problem(run.events, journal_.state())) has_learnt = plan_.takes_turns = true;
      if (!has_spoilt_run(run)) return seconds;
    }
  };
  const auto is_wanted = [&](const Pass& pass) {
    plan_.has_time_to_spare = pass.has_time_to_spare;
    plan_.may_search = !plan_.is_limited;
    return has_learnt || (has_worked && wants_another_run());
  };
  run_passes({.is_limited = plan_.is_limited,
              .end = plan_.deadline,
              .idle_seconds = run_seconds_,
              .run = run_pass,
              .is_wanted = is_wanted});
  if (request_.table.empty() && survey_run_.seconds > 0)
    journal_.survey(survey_of(survey_run_, plan_, journal_.state(), events_));
}

std::optional<std::vector<KernelFault>> SiteRuns::check(const std::vector<Winner>& winners, Reorderings& reorderings) {
  std::set<std::string> names;
  for (const Winner& winner : winners) {
    if (is_kernel(journal_.state(), winner.id)) {
      names.insert(site_name(winner.id));
    } else {
      // Another call may reduce in another order.
      reorderings[winner.id.workload] = Leeway::Reorders::doubles;
    }
  }
  std::vector<KernelFault> faults;
  if (names.empty()) return faults;
  fmt::print(stderr, "{}checking the winners on launches throughout the run\n", site_progress_prefix);
  SitePlan plan = plan_;
  plan.purpose = SitePlan::Purpose::check;
  plan.checked_sites = winners.size();
  plan.run_seconds = run_seconds_;
  if (const double spare = end_of_checks_ - seconds_now() - (2 * plan.checking_seconds); run_seconds_ > 0)
    plan.checking_factor =
        std::clamp((spare / run_seconds_) - 1, std::min(0.5, plan.checking_factor), plan.checking_factor);
  const ProgramRun run = program_.run_with_plan(plan);
  const std::string fault = program_.difference(run, any_rounding);
  if (!fault.empty() && leave_spoilers_alone(plan, names, fault)) return std::nullopt;

  bool has_left_alone = false;
  std::vector<const SiteEvent*> thinned;
  for (const SiteEvent& event : run.events) {
    if (event.kind == Event::thinned && thinned_.insert(event.id.key()).second) thinned.push_back(&event);
    if (event.kind == Event::unfit && !plan_.left_alone.contains(site_name(event.id))) {
      leave_alone(site_name(event.id), fmt::format("on launch {}, {}", event.launch, event.text));
      has_left_alone = true;
    }
    if (event.kind != Event::rounds) continue;
    Leeway::Reorders& reorders = reorderings[event.id.workload];
    reorders = std::max(reorders, event.text == "single" ? Leeway::Reorders::floats : Leeway::Reorders::doubles);
  }
  if (!thinned.empty()) {
    fmt::print(stderr, "note: {} is checked on each of its first {} launches, and on only some of the later ones{}\n",
               printable(thinned.front()->id.text()), thinned.front()->text,
               thinned.size() > 1 ? "; likewise " + counted(thinned.size() - 1, "other problem") : "");
  }
  if (has_left_alone) return std::nullopt;
  std::map<std::string, std::vector<SiteEvent>> by_problem;
  for (const SiteEvent& event : run.events) by_problem[problem_key(event.id)].push_back(event);
  for (const Winner& winner : winners) {
    if (auto found = fault_of(winner, by_problem[problem_key(winner.id)])) {
      faults.push_back(std::move(*found));
    } else if (!fault.empty() && names.contains(site_name(winner.id))) {
      faults.push_back({winner, "the run that checked it went another way, for no one site's fault: " + fault});
    }
  }
  return faults;
}

void SiteRuns::tune_again_without(const KernelFault& fault) {
  journal_.measurement(fault.winner.id,
                       {.config = fault.winner.config, .status = Status::wrong, .reason = fault.reason});
  plan_.telling_launches[site_name(fault.winner.id)] = fault.launch;
}

}  // namespace teamtune
