#include "supervisor/application.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>

#include "output/folder.hpp"
#include "output/next_command.hpp"
#include "output/site_summary.hpp"
#include "output/summary.hpp"
#include "plan/axis_lists.hpp"
#include "plan/site_plan.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"
#include "platform/topology.hpp"
#include "site/step.hpp"
#include "site/turn.hpp"
#include "supervisor/blame.hpp"
#include "supervisor/command.hpp"
#include "supervisor/open_run.hpp"
#include "supervisor/stages.hpp"
#include "worker/budget.hpp"
#include "worker/machine.hpp"

namespace teamtune {
namespace {

using Event = SiteEvent::Kind;

// What came before the latest problem is the application's own output.
std::string latest_error_text(const Exit& exit) {
  const auto progress = exit.error_text.rfind(site_progress_prefix);
  const auto start = progress == std::string::npos ? 0 : exit.error_text.find('\n', progress);
  return start == std::string::npos ? "" : last_error_text(exit.error_text.substr(start));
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
    const std::string no_axis = request.axes.empty() ? "" : ", and has no {name} for an --axis";
    throw InputError(fmt::format(
        "{} reached no site{}; change a Kokkos::parallel_for in it to teamtune::parallel_for, and have any launcher "
        "pass "
        "{} on",
        request.application.front(), no_axis, site_variable));
  }
  for (const std::string& name : request.workloads) {
    if (std::ranges::count(labels, name) == 0)
      throw InputError(fmt::format("the command reached no site '{}'; {}", name, suggest(name, labels)));
  }
  if (const auto axes = distinct(events, Event::has_axis); !axes.empty())
    require_known_axes(split_axes(request.axes), axes);
}

// The runs of one application, each of which takes the place of a worker.
class ApplicationRuns {
 public:
  ApplicationRuns(const Request& request, JournalWriter& journal)
      : request_(request),
        folder_(std::filesystem::absolute(request.out)),
        journal_(journal),
        plan_{.request = request,
              .deadline = start_ + (0.95 * request.budget_seconds),
              .host_cache_bytes = request.cold_cache ? last_level_cache_bytes(usable_cpus()) : 0} {
    if (!request.table.empty()) plan_.request.table = std::filesystem::absolute(request.table);
    plan_.end_of_tuning = start_ + (first_pass_share * (plan_.deadline - start_));
  }

  /// Returns an exit status. Throws InputError for a site or axis that the application does not have.
  int run_all() {
    double first_seconds = 0;
    for (int pass = 0; pass < most_passes; ++pass) {
      const double began = seconds_now();
      if (const int status = run_to_the_end(); status != 0 || was_cut_short_) return status;
      require_named_things(request_, events_);
      const double now = seconds_now();
      if (pass == 0) first_seconds = now - began;
      plan_.has_time_to_spare =
          (now - start_) + (pass == 0 ? own_seconds_ : now - began) < spare_factor * first_seconds;
      // A run that had to be stopped would leave the application's own files half written.
      plan_.end_of_tuning = plan_.deadline - (1.2 * own_seconds_);
      if (!has_worked_ || !wants_another_run() || (request_.budget_seconds > 0 && now > plan_.end_of_tuning)) break;
      fmt::print(stderr, "{}running the command again, to measure in a fresh process\n", site_progress_prefix);
    }
    return 0;
  }

  const std::vector<SiteEvent>& events() const { return events_; }

 private:
  bool wants_another_run() const {
    return std::ranges::any_of(events_, [&](const SiteEvent& event) {
      const ProblemRecord* record = event.kind == Event::met ? journal_.state().find(event.id) : nullptr;
      return record != nullptr && !record->measurements().empty() &&
             next_step(*record, request_, event.text, true, plan_.has_time_to_spare) != Step::none;
    });
  }

  Exit run_once() {
    write_site_plan(folder_, plan_);
    replace_file(receipt_file(folder_), [](std::ostream& /*empty*/) {});
    ProcessOptions options{.shares_output = true, .shares_input = true, .variables = {{site_variable, folder_}}};
    if (request_.budget_seconds > 0)
      options.max_seconds = start_ + request_.budget_seconds + budget_grace_seconds - seconds_now();
    journal_.release();
    Stopwatch watch;
    const Exit exit = run_process(filled(request_.application, {}), usable_cpus(), options);
    journal_.acquire();

    own_seconds_ = watch.lap();
    has_worked_ = false;
    for (SiteEvent& event : read_receipt(folder_)) {
      own_seconds_ -= event.seconds;
      has_worked_ = has_worked_ || event.kind == Event::worked;
      events_.push_back(std::move(event));
    }
    return exit;
  }

  // Starts the application again after each config that takes it down.
  int run_to_the_end() {
    while (true) {
      const Exit exit = run_once();
      auto fault = take_fault(folder_, request_.timeout_seconds);
      const auto suspect = journal_.state().in_flight();
      // No launcher ends like this for another rank's failure.
      if (!fault && exit.status == 0) fault = Fault{.status = Status::crashed, .cause = exit.cause()};
      if (!fault && exit.signal == SIGKILL) fault = Fault{.status = {}, .cause = exit.cause()};
      if (!suspect || !fault || stop_requested() || exit.cut_short) {
        // Without a note, what ended the application was not the config: another rank may have failed.
        if (suspect) journal_.interrupted();
        return judge(exit, suspect.has_value());
      }
      if (const std::string text = latest_error_text(exit); !text.empty()) fault->cause += ": " + text;
      record_death(journal_, *suspect, *fault);
    }
  }

  int judge(const Exit& exit, bool was_tuning) {
    const auto error = std::ranges::find_if(events_, [](const SiteEvent& event) {
      return event.kind == Event::input_error || event.kind == Event::run_error;
    });
    if (error != events_.end()) {
      fmt::print(stderr, "error: {}\n", printable(error->text));
      return error->kind == Event::input_error ? 2 : 3;
    }
    if (stop_requested()) {
      fmt::print(stderr, "stopped{}\n", request_.command == "check" ? "" : "; the same command resumes");
      return 3;
    }
    was_cut_short_ = exit.cut_short;
    if (exit.cut_short) {
      fmt::print(stderr, "{}: the budget is spent, so the command was stopped before its end{}\n",
                 events_.empty() ? "error" : "note", events_.empty() ? ", and before any site" : "");
      return events_.empty() ? 3 : 0;
    }
    if (exit.status == 0 && !was_tuning) return 0;
    // The shell's status for a command that is not there; run_process has said so.
    if (exit.status == 127 && events_.empty()) return 2;
    fmt::print(stderr, "error: {} {}: {}\n", printable(request_.application.front()),
               was_tuning ? "was ended while it was tuned, and not by a config" : "failed outside any config",
               exit.cause());
    return 3;
  }

  const Request& request_;
  std::filesystem::path folder_;
  JournalWriter& journal_;
  double start_ = seconds_now();
  SitePlan plan_;
  std::vector<SiteEvent> events_;
  /// Of the latest run: its time without the tuning, whether it tuned, and whether the budget ended it.
  double own_seconds_ = 0;
  bool has_worked_ = false;
  bool was_cut_short_ = false;
};

// Returns an exit status.
int print_tuned(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  const bool has_site = print_site_summary(request, journal, events);
  if (has_site) return 0;
  std::fflush(stdout);
  fmt::print(stderr, "error: no site was tuned\n");
  return 3;
}

}  // namespace

int run_application(Request request) {
  require_one_teamtune(request.command);
  judgement_of(request);
  split_axes(request.axes);
  const auto table = request.table.empty() ? std::vector<TableRow>() : site_entries_to_check(request);
  if (request.out.empty())
    request.out = default_folder(request, shell_text(request.application) + digest_of_programs(request.application));
  // A config may crash many times, and each core file would hold the whole application.
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  catch_stop_signals();

  OpenRun run(request, request.out);
  Turn(request.out).wait_until_free();
  const Journal& journal = run.journal().state();
  for (const ProblemRecord& record : journal.problems()) {
    const bool is_site = is_for_sites(journal.machine(record.id.machine).facts);
    if (is_site && wants_site(request, record.id.workload)) reopen(record, request, run.journal());
  }
  ApplicationRuns runs(request, run.journal());
  int status = 0;
  try {
    status = runs.run_all();
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "error: {}\n", printable(error.what()));
    status = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
  }
  if (!run.write_results(status)) return status;
  const int verdict = table.empty() ? print_tuned(request, journal, runs.events())
                                    : print_site_standings(request, table, journal, runs.events());
  fmt::print("{}", where_results_are(request.out));
  if (status == 0 && verdict == 0 && table.empty()) fmt::print("{}", next_for_application(request, journal));
  return status != 0 ? status : verdict;
}

}  // namespace teamtune
