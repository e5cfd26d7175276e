#include "run/command/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/escape.hpp>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"
#include "measure/finalist_times.hpp"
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
  if (!patterns_.result) facts.set(verified_fact, "no");
  return facts;
}

double CommandExperiment::limit_for(const Settings& config) const {
  const double users_limit = request_.has_timeout ? request_.timeout_seconds : HUGE_VAL;
  if (wall_seconds_.empty()) return users_limit;
  const auto own = wall_seconds_.find(config.key());
  // A program's own clock may leave out a long set-up.
  const double to_beat =
      patterns_.time ? std::max(wall_of_best_, wall_seconds_.at(space_.front().config.key())) : wall_of_best_;
  return std::min(users_limit, leeway_seconds + (own != wall_seconds_.end() ? hanging_factor * own->second
                                                                            : losing_factor * to_beat));
}

CommandExperiment::Outcome CommandExperiment::launch(const Settings& config) {
  const CommandLine command = command_for(config);
  if (command.empty()) return {.status = Status::skipped, .reason = "the command is empty", .is_misread = true};
  const double limit = limit_for(config);
  was_default_last_ = config == space_.front().config;
  const ProgramRun run = run_program(command, request_, patterns_, files_, {.quiet = true, .max_seconds = limit});
  const Exit& exit = run.exit;
  if (exit.cut_short) {
    const bool is_users_limit = request_.has_timeout && limit == request_.timeout_seconds;
    return {.status = Status::timeout,
            .reason = fmt::format(
                "cut short after {}, {}", format_seconds(limit),
                is_users_limit ? "the --timeout" : "as the best run took " + format_seconds(wall_of_best_))};
  }
  if (exit.status != 0) return {.status = Status::crashed, .reason = exit.account(), .is_misread = exit.status == 127};
  if (!run.times) return {.status = Status::wrong, .reason = run.time_fault, .is_misread = true};
  if (patterns_.result) {
    const std::string fault =
        reference_ ? difference(run.captured, *reference_, request_.bitwise ? std::vector{0.0} : request_.tolerance)
                   : fault_in_results(run.captured);
    if (!fault.empty()) return {.status = Status::wrong, .reason = fault, .is_misread = !reference_};
    if (!reference_) reference_ = run.captured;
  } else if (!request_.any_results) {
    const std::string fault = unnamed_difference(config, run.results);
    if (!fault.empty()) return {.status = Status::wrong, .reason = fault + "; " + how_to_accept};
  }
  if (config == space_.front().config && !default_files_) default_files_ = run.results.files;
  double& longest = wall_seconds_[config.key()];
  longest = std::max(longest, exit.seconds);
  if (run.times->seconds < best_seconds_)
    std::tie(best_seconds_, wall_of_best_) = std::pair(run.times->seconds, exit.seconds);
  return {.times = *run.times};
}

// Nothing is known of what a config does, so it may echo its values and reorder any sum.
std::string CommandExperiment::unnamed_difference(const Settings& config, const Results& results) {
  const Settings& default_config = space_.front().config;
  Leeway leeway{.reorders = request_.bitwise ? Leeway::Reorders::none : Leeway::Reorders::floats,
                .tolerance = request_.tolerance};
  if (config == default_config) {
    if (baseline_) baseline_->add_plain_run(results, leeway);
    if (!baseline_) baseline_.emplace(results, false);
    return {};
  }
  for (const auto& [axis, value] : config) {
    const auto number = [](const Value& given) { return number_at_start(given.text()).first; };
    leeway.settings.emplace_back(number(default_config.at(axis)), number(value));
    leeway.setting_words += axis + ' ';
  }
  const CommandLine command = command_for(config);
  for (auto word = command.begin() + 1; word != command.end(); ++word) leeway.setting_words += *word + ' ';
  constexpr std::size_t enough_plain_runs = 3;
  while (baseline_->plain_runs() < enough_plain_runs && !baseline_->difference(results, leeway).empty()) run_default();
  return baseline_->difference(results, leeway);
}

std::string CommandExperiment::compared() const {
  if (patterns_.result) return "results";
  return baseline_ && std::string_view(baseline_->compared()) != "kernels" ? baseline_->compared() : "nothing";
}

RunTimes CommandExperiment::run_default() {
  const Settings& default_config = space_.front().config;
  const Outcome outcome = launch(default_config);
  if (outcome.status == Status::ok) return latest_default_ = outcome.times;
  const std::string command = printable(shell_text(command_for(default_config)));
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
  FigureCheck check(patterns_.time);
  check.add(latest_default_, times);
  if (!check.is_suspect() || figure_checks_++ >= most_checks) return;
  for (int pairs = 1; pairs < most_pairs && check.is_suspect(); ++pairs) {
    const RunTimes default_times = run_default();
    check.add(default_times, run_other(config));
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

}  // namespace teamtune
