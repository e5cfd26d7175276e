#include "run/supervisor/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "run/supervisor/blame.hpp"
#include "run/supervisor/passes.hpp"
#include "runtime/measure/folder_files.hpp"
#include "runtime/site/step.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Of a run's error text, passes on the lines in which its sites say how far they are.
class ProgressRelay {
 public:
  void operator()(bool is_error_text, std::string_view text) {
    for (const char letter : is_error_text ? text : "") {
      if (line_.size() < Transcript::longest_line) line_ += letter;
      if (letter != '\n') continue;
      if (line_.starts_with(site_progress_prefix) && !line_.starts_with("teamtune: warning"))
        std::fputs(line_.c_str(), stderr);
      line_.clear();
    }
  }

 private:
  std::string line_;
};

// Spoilt data may keep a program from ever ending. A run that tunes or checks leaves word of each step.
std::function<bool()> when_silent(const std::filesystem::path& folder, double seconds) {
  return [=, size = std::uintmax_t{0}, silence = 0.0, watch = Stopwatch()]() mutable {
    std::error_code ignored;
    std::uintmax_t now = std::filesystem::file_size(journal_file(folder), ignored) +
                         std::filesystem::file_size(marker_file(folder), ignored);
    for (const auto& side : entries_in(folder, side_prefix))
      now += std::filesystem::file_size(journal_file(side), ignored);
    // A longer lap was spent stopped.
    const double lap = std::min(watch.lap(), 0.25);
    silence = std::exchange(size, now) == now ? silence + lap : 0;
    return silence > seconds;
  };
}

}  // namespace

Program::Program(const Request& request, const Patterns& patterns)
    : request_(request),
      folder_(std::filesystem::absolute(request.out)),
      command_(filled(request.application, {})),
      patterns_(patterns),
      files_({command_}, request.files, folder_),
      end_of_budget_(request.budget_seconds > 0 ? seconds_now() + request.budget_seconds : HUGE_VAL) {}

Program::~Program() {
  std::error_code ignored;
  std::filesystem::remove(table_file(), ignored);
}

ProgramRun Program::run(Variables variables, ProcessOptions options) {
  // The user's own table has no part in these runs, and ours lacks the sites that were left alone.
  for (const char* name : {"TEAMTUNE_TABLE", "TEAMTUNE_STRICT", site_variable}) {
    if (!environment(name).empty()) variables.emplace(variables.begin(), name, "");
  }
  const double seconds_left = end_of_budget_ + budget_grace_seconds - seconds_now();
  options.max_seconds = std::min(options.max_seconds, seconds_left);
  options.variables = std::move(variables);
  ProgramRun run = run_program(command_, request_, patterns_, files_, std::move(options));
  if (run.exit.cut_short && run.exit.seconds >= seconds_left) throw BudgetSpent();
  return run;
}

void Program::show_plain_run() {
  char last = '\n';
  const auto show = [&](bool is_error_text, std::string_view text) {
    if (is_error_text) return;
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    last = text.back();
  };
  ProgramRun first = run({}, {.listen = show});
  if (last != '\n') std::fputc('\n', stdout);
  shown_files_ = first.results.files;
  const std::string name = printable(command_.front());
  // The shell's status for a command that is not there.
  if (first.exit.status == 127) throw InputError(name + " did not start");
  if (first.exit.status != 0) throw RunError(fmt::format("{} failed outside any config: {}", name, first.exit.cause()));
  if (!first.fault.empty()) throw InputError(name + ": " + first.fault);
  wall_seconds_ = first.exit.seconds;
  seconds_ = first.times->seconds;
  baseline_.emplace(std::move(first.results), patterns_.result || request_.any_results);
}

void Program::publish_files() {
  if (shown_files_) shown_files_->publish();
  if (files_.has_view() || !baseline_ || stop_requested()) return;
  // What the program creates is then in place already, as the latest run left it.
  end_of_budget_ = HUGE_VAL;
  run({}, {.quiet = true});
}

Leeway Program::leeway(Leeway::Reorders reorders) const {
  return {.reorders = request_.bitwise ? Leeway::Reorders::none : reorders, .tolerance = request_.tolerance};
}

void Program::learn_from(const ProgramRun& plain) {
  const std::string found = baseline_->add_plain_run(plain.results, leeway(Leeway::Reorders::none));
  if (!found.empty() && patterns_.result)
    throw RunError(fmt::format("{} does not repeat its results: {}; set --tolerance, or capture other numbers",
                               printable(command_.front()), found));
}

ProgramRun Program::run_plain() {
  ProgramRun plain = run({}, {.quiet = true});
  if (plain.exit.status != 0 || !plain.fault.empty()) {
    throw RunError(fmt::format("{} failed outside any config: {}", printable(command_.front()),
                               plain.exit.status != 0 ? printable(plain.exit.account()) : plain.fault));
  }
  learn_from(plain);
  return plain;
}

ProgramRun Program::run_with_table() {
  constexpr double hanging_factor = 10;
  const auto start = [&] {
    return run({{"TEAMTUNE_TABLE", table_file()}},
               {.quiet = true, .max_seconds = (hanging_factor * wall_seconds_) + request_.timeout_seconds});
  };
  ProgramRun first = start();
  return first.exit.may_be_networks_fault() ? start() : first;
}

ProgramRun Program::run_with_plan(const SitePlan& plan) {
  shared_names_ = plan.shared_names;
  write_site_plan(folder_, plan);
  replace_file(marker_file(folder_), [](std::ostream& /*empty*/) {});
  Variables variables{{site_variable, folder_}};
  if (plan.purpose >= SitePlan::Purpose::check) variables.emplace_back("TEAMTUNE_TABLE", table_file());
  // More than the watchdog of any one site allows, so that a config which hangs is blamed for it.
  double patience = (40 * wall_seconds_) + (12 * request_.timeout_seconds);
  for (const auto& [site, launches] : plan.held) {
    for (const HeldLaunch& launch : launches) patience += launch.seconds;
  }
  const auto has_error = [reader = EventReader(folder_)]() mutable {
    return std::ranges::any_of(reader.read_new(),
                               [](const SiteEvent& event) { return event.kind >= SiteEvent::Kind::input_error; });
  };
  bool has_died = false;
  const auto is_overdue = [&, is_silent = when_silent(folder_, patience),
                           is_dead = when_rank_has_died(folder_, has_error)] {
    return (has_died = is_dead()) || is_silent();
  };
  ProgramRun done = run(variables, {.quiet = true, .listen = ProgressRelay(), .is_overdue = is_overdue});
  // It was only the launcher that ran on.
  if (has_died) done.exit.cut_short = false;
  done.events = read_events(folder_);
  for (const SiteEvent& event : done.events) {
    if (event.kind == SiteEvent::Kind::input_error) throw InputError(printable(event.text));
    if (event.kind == SiteEvent::Kind::run_error) throw RunError(printable(event.text));
    if (event.kind != SiteEvent::Kind::worked && event.kind != SiteEvent::Kind::reached) continue;
    // The survey does not yet know which kernels share a label.
    const std::string site = site_name(event.id);
    const bool is_new = plan.purpose != SitePlan::Purpose::survey && !held_.contains(site);
    if (event.kind == SiteEvent::Kind::worked || is_new)
      held_[site].push_back({.number = std::max<std::int64_t>(1, event.launch), .seconds = event.seconds});
  }
  return done;
}

// A time that no word marks as one, and that is printed with few digits, is the same in most plain runs.
void Program::run_delayed() {
  has_run_delayed_ = true;
  SitePlan plan{.request = request_, .purpose = SitePlan::Purpose::delay, .shared_names = shared_names_, .held = held_};
  constexpr double whole_second = 1.1;
  double all = 0;
  for (const auto& [site, launches] : held_) all += static_cast<double>(launches.size());
  for (auto& [site, launches] : plan.held) {
    for (HeldLaunch& launch : launches) {
      const auto together = static_cast<double>(std::ranges::count(launches, launch.number, &HeldLaunch::number));
      launch.seconds = std::clamp(launch.seconds, whole_second * together / all, 5.0);
    }
  }
  const ProgramRun delayed = run_with_plan(plan);
  if (delayed.exit.status == 0) learn_from(delayed);
}

std::string Program::difference(const ProgramRun& run, Leeway::Reorders reorders) {
  if (run.exit.cut_short) return "it was still running after " + format_seconds(run.exit.seconds);
  if (run.exit.status != 0) return "it failed, with " + printable(run.exit.account());
  if (!run.fault.empty()) return run.fault;
  const auto find = [&] { return baseline_->difference(run.results, leeway(reorders)); };
  if (baseline_->plain_runs() == 1 && !find().empty()) run_plain();
  if (!has_run_delayed_ && !patterns_.result && !find().empty()) run_delayed();
  return find();
}

}  // namespace teamtune
