#include "run/command/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"
#include "measure/finalist_times.hpp"
#include "platform/process/units.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// A new config is cut short at this many times the best run, and one that has passed at this many times its own.
constexpr double losing_factor = 3;
constexpr double hanging_factor = 10;
// For a slow start.
constexpr double leeway_seconds = 1;
// How far a real number that --result-from names may move.
constexpr double named_share = 1e-10;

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
      patterns_.time ? std::max(wall_of_best_, wall_seconds_.at(default_config().key())) : wall_of_best_;
  return std::min(users_limit, leeway_seconds + (own != wall_seconds_.end() ? hanging_factor * own->second
                                                                            : losing_factor * to_beat));
}

void CommandExperiment::fail(const Settings& config, Status status, const std::string& reason, bool is_misread) const {
  if (config != default_config()) throw RunFailed(status, reason);
  const std::string subject = "the default, " + printable(shell_text(command_for(config)));
  if (is_misread) throw InputError(fmt::format("{}: {}", subject, printable(reason)));
  if (status == Status::wrong)
    throw RunError(fmt::format("{}, does not repeat: {}; set --tolerance, or capture other numbers", subject, reason));
  throw RunError(fmt::format("{}, failed: {}", subject, printable(reason)));
}

RunTimes CommandExperiment::launch(const Settings& config) {
  const CommandLine command = command_for(config);
  if (command.empty()) fail(config, Status::skipped, "the command is empty", true);
  const double limit = limit_for(config);
  const bool is_default = was_default_last_ = config == default_config();
  const auto start = [&] {
    return run_program(command, request_, patterns_, files_, {.quiet = true, .max_seconds = limit});
  };
  ProgramRun run = start();
  if (run.exit.may_be_networks_fault()) run = start();
  const Exit& exit = run.exit;
  if (exit.cut_short) {
    const bool is_users_limit = request_.has_timeout && limit == request_.timeout_seconds;
    fail(config, Status::timeout,
         fmt::format("cut short after {}, {}", format_seconds(limit),
                     is_users_limit ? "the --timeout" : "as the best run took " + format_seconds(wall_of_best_)));
  }
  if (exit.status != 0) fail(config, Status::crashed, exit.account(), exit.status == 127);
  if (!run.times || !run.fault.empty()) fail(config, Status::wrong, run.fault, !run.times || !has_run());
  if (!default_files_) default_files_ = run.results.files;
  if (const std::string found = difference(config, std::move(run.results)); !found.empty())
    fail(config, Status::wrong, patterns_.result ? found : found + "; " + how_to_accept);
  if (is_default) latest_default_ = *run.times;
  double& longest = wall_seconds_[config.key()];
  longest = std::max(longest, exit.seconds);
  if (run.times->seconds < best_seconds_)
    std::tie(best_seconds_, wall_of_best_) = std::pair(run.times->seconds, exit.seconds);
  return *run.times;
}

// The first run is the default's.
std::string CommandExperiment::difference(const Settings& config, Results results) {
  if (request_.any_results) return {};
  if (!baseline_) {
    baseline_.emplace(std::move(results), patterns_.result != nullptr);
    return {};
  }
  Leeway leeway{.tolerance = request_.tolerance};
  if (patterns_.result) {
    if (!request_.bitwise && request_.tolerance.empty()) leeway.least_share = named_share;
    return baseline_->difference(results, leeway);
  }
  // Nothing is known of what a config does, so it may echo its values and reorder any sum.
  if (!request_.bitwise) leeway.reorders = Leeway::Reorders::floats;
  if (config == default_config()) {
    baseline_->add_plain_run(results, leeway);
    return {};
  }
  for (const auto& [axis, value] : config) {
    const auto number = [](const Value& given) { return number_at_start(given.text()).first; };
    leeway.settings.emplace_back(number(default_config().at(axis)), number(value));
    leeway.setting_words += axis + ' ';
  }
  const CommandLine command = command_for(config);
  for (auto word = command.begin() + 1; word != command.end(); ++word) leeway.setting_words += *word + ' ';
  constexpr std::size_t enough_plain_runs = 3;
  while (baseline_->plain_runs() < enough_plain_runs && !baseline_->difference(results, leeway).empty())
    launch(default_config());
  return baseline_->difference(results, leeway);
}

std::string CommandExperiment::compared() const {
  return baseline_ && std::string_view(baseline_->compared()) != "kernels" ? baseline_->compared() : "nothing";
}

// At once, since a config that seems to lose may never run again, and before the journal has a false time for it.
void CommandExperiment::check_figure(const Settings& config, const RunTimes& times) {
  constexpr int most_checks = 3;
  constexpr int most_pairs = 8;
  FigureCheck check(patterns_.time);
  check.add(latest_default_, times);
  if (!check.is_suspect() || figure_checks_++ >= most_checks) return;
  for (int pairs = 1; pairs < most_pairs && check.is_suspect(); ++pairs) {
    const RunTimes default_times = launch(default_config());
    check.add(default_times, launch(config));
    check.require_right_way_up();
  }
}

double CommandExperiment::run(const Settings& config) {
  if (config == default_config()) return launch(config).seconds;
  // A command that resumes has neither the default's results nor a time to cut others short by.
  if (wall_seconds_.empty()) launch(default_config());
  const RunTimes times = launch(config);
  check_figure(config, times);
  return times.seconds;
}

void CommandExperiment::publish_files() {
  if (!files_.has_view() && !was_default_last_) launch(default_config());
  if (const auto files = std::move(default_files_)) files->publish();
}

}  // namespace teamtune
