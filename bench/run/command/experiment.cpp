#include "run/command/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/escape.hpp>

#include "journal/roles.hpp"
#include "measure/finalist_times.hpp"
#include "measure/run_failed.hpp"
#include "platform/host.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// A new config is cut short at this many times the best run, and one that has passed at this many times its own.
constexpr double losing_factor = 3;
constexpr double hanging_factor = 10;
// For a slow start.
constexpr double leeway_seconds = 1;

class CommandTrial final : public Trial {
 public:
  CommandTrial(CommandExperiment& experiment, Settings config) : experiment_(experiment), config_(std::move(config)) {}

  void poison() override {}
  double run(std::int64_t /*launches*/) override { return experiment_.run(config_); }
  std::string check() override { return {}; }
  bool can_batch() const override { return false; }
  bool is_a_process() const override { return true; }
  Settings facts() override { return experiment_.facts(); }

 private:
  CommandExperiment& experiment_;
  Settings config_;
};

}  // namespace

std::unique_ptr<Trial> CommandExperiment::prepare(const Settings& config) {
  return std::make_unique<CommandTrial>(*this, config);
}

Settings CommandExperiment::facts() const {
  Settings facts{{own_processes_fact, "yes"}};
  if (!judgement_.result) facts.set(verified_fact, "no");
  return facts;
}

double CommandExperiment::limit_for(const Settings& config) const {
  if (wall_seconds_.empty()) return judgement_.timeout_seconds;
  const auto own = wall_seconds_.find(config.key());
  // A program's own clock may leave out a long set-up.
  const double the_default =
      judgement_.time ? std::max(wall_of_best_, wall_seconds_.at(space_.front().config.key())) : wall_of_best_;
  return std::min(
      judgement_.timeout_seconds,
      leeway_seconds + (own != wall_seconds_.end() ? hanging_factor * own->second : losing_factor * the_default));
}

CommandExperiment::Outcome CommandExperiment::launch(const Settings& config) {
  const Invocation invocation = invocation_(config);
  if (invocation.command.empty())
    return {.status = Status::skipped, .reason = "the command is empty", .is_misread = true};
  Transcript transcript;
  ProcessOptions options{
      .quiet = true, .shares_input = true, .max_seconds = limit_for(config), .variables = invocation.variables};
  const bool finds_results = !judgement_.result && !judgement_.accepts_any_results;
  if (judgement_.time || !judgement_.accepts_any_results) options.transcript = &transcript;
  std::shared_ptr<RunFiles> files = files_.begin_run();
  was_default_last_ = config == space_.front().config;
  const Exit exit = files->run(invocation.command, usable_cpus(), options);
  if (stop_requested()) throw RunError("stopped; the same command resumes");

  if (exit.cut_short) {
    const bool is_users_limit = options.max_seconds == judgement_.timeout_seconds;
    return {.status = Status::timeout,
            .reason = fmt::format(
                "cut short after {}, {}", format_seconds(options.max_seconds),
                is_users_limit ? "the --timeout" : "as the best run took " + format_seconds(wall_of_best_))};
  }
  if (exit.status != 0) return {.status = Status::crashed, .reason = exit.account(), .is_misread = exit.status == 127};
  const Reading reading(transcript, judgement_.time, judgement_.result);
  if (judgement_.time && !reading.seconds())
    return {.status = Status::wrong, .reason = reading.time_fault(), .is_misread = true};
  if (judgement_.result) {
    const std::string fault = reference_ ? difference(reading.results(), *reference_,
                                                      judgement_.is_bitwise ? std::vector{0.0} : judgement_.tolerance)
                                         : fault_in_results(reading.results());
    if (!fault.empty()) return {.status = Status::wrong, .reason = fault, .is_misread = !reference_};
    if (!reference_) reference_ = reading.results();
  }
  if (finds_results) {
    const std::string fault =
        unnamed_difference(config, {.printed = printed_in(transcript, judgement_.time, {}), .files = files});
    if (!fault.empty()) return {.status = Status::wrong, .reason = fault + "; " + how_to_accept};
  }
  const double seconds = reading.seconds().value_or(exit.seconds);
  if (config == space_.front().config && !default_files_) default_files_ = std::move(files);
  double& longest = wall_seconds_[config.key()];
  longest = std::max(longest, exit.seconds);
  if (seconds < best_seconds_) std::tie(best_seconds_, wall_of_best_) = std::pair(seconds, exit.seconds);
  return {.times = {.seconds = seconds, .wall_seconds = exit.seconds, .is_bare_number = reading.is_bare_number()}};
}

// Nothing is known of what a config does, so it may echo its values and reorder any sum.
std::string CommandExperiment::unnamed_difference(const Settings& config, Results results) {
  const Settings& the_default = space_.front().config;
  Leeway leeway{.reorders = judgement_.is_bitwise ? Leeway::Reorders::none : Leeway::Reorders::floats,
                .tolerance = judgement_.tolerance};
  if (config == the_default) {
    if (baseline_) baseline_->add_plain_run(results, leeway);
    if (!baseline_) baseline_.emplace(std::move(results), false);
    return {};
  }
  for (const auto& [axis, value] : config) {
    const auto number = [](const Value& given) { return number_at_start(given.text()).first; };
    leeway.settings.emplace_back(number(the_default.at(axis)), number(value));
    leeway.setting_words += axis + ' ';
  }
  const CommandLine command = invocation_(config).command;
  for (auto word = command.begin() + 1; word != command.end(); ++word) leeway.setting_words += *word + ' ';
  constexpr std::size_t enough_plain_runs = 3;
  while (baseline_->plain_runs() < enough_plain_runs && !baseline_->difference(results, leeway).empty()) run_default();
  return baseline_->difference(results, leeway);
}

std::string CommandExperiment::compared() const {
  if (judgement_.result) return "results";
  return baseline_ && std::string_view(baseline_->compared()) != "kernels" ? baseline_->compared() : "nothing";
}

RunTimes CommandExperiment::run_default() {
  const Settings& the_default = space_.front().config;
  const Outcome outcome = launch(the_default);
  if (outcome.status == Status::ok) return latest_default_ = outcome.times;
  const std::string command = printable(shell_text(invocation_(the_default).command));
  if (outcome.is_misread) throw InputError(fmt::format("the default, {}: {}", command, printable(outcome.reason)));
  if (outcome.status == Status::wrong)
    throw RunError(fmt::format("the default, {}, does not repeat: {}; set --tolerance, or capture other numbers",
                               command, outcome.reason));
  throw RunError(fmt::format("the default, {}, failed: {}", command, printable(outcome.reason)));
}

RunTimes CommandExperiment::run_other(const Settings& config) {
  const Outcome outcome = launch(config);
  if (outcome.status != Status::ok) throw RunFailed(outcome.status, outcome.reason);
  return outcome.times;
}

// At once, since a config that seems to lose may never run again, and before the journal has a false time for it.
void CommandExperiment::check_figure(const Settings& config, const RunTimes& times) {
  constexpr int most_checks = 3;
  constexpr int most_pairs = 8;
  FigureCheck check(judgement_.time);
  check.add(latest_default_, times);
  if (!check.is_suspect() || figure_checks_++ >= most_checks) return;
  for (int pairs = 1; pairs < most_pairs && check.is_suspect(); ++pairs) {
    const RunTimes the_default = run_default();
    check.add(the_default, run_other(config));
    check.require_right_way_up();
  }
}

double CommandExperiment::run(const Settings& config) {
  if (config == space_.front().config) return run_default().seconds;
  // A command that resumes has neither the default's results nor a time to cut others short by.
  if (wall_seconds_.empty()) run_default();
  const RunTimes times = run_other(config);
  check_figure(config, times);
  return times.seconds;
}

void CommandExperiment::publish_files() {
  if (!files_.has_view() && !was_default_last_) run_default();
  if (const auto files = std::move(default_files_)) files->publish();
}

Effort command_effort(bool is_quick, bool is_sweep) {
  Effort effort;
  effort.min_samples = effort.max_samples = is_sweep && !is_quick ? 3 : 2;
  effort.beaten_factor = is_sweep ? 1.3 : 1.15;
  effort.beaten_samples = 1;
  effort.precision = 0.02;
  effort.finalists = is_quick ? 2 : 3;
  effort.min_rounds = is_quick ? 5 : 7;
  effort.max_rounds = is_quick ? 5 : 20;
  effort.confirmation_seconds = is_quick ? 5 : 60;
  effort.busy_factor = 2;
  return effort;
}

}  // namespace teamtune
