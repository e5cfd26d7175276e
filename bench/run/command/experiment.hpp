#pragma once

#include <limits>
#include <map>

#include "measure/experiment.hpp"
#include "run/command/program_run.hpp"

namespace teamtune {

/// Configs that are whole runs of a program. Every run is checked.
///
/// A default that fails leaves nothing to compare with, so it throws InputError when a pattern or the command is at
/// fault, and otherwise RunError.
class CommandExperiment final : public Experiment {
 public:
  CommandExperiment(Space space, const Request& request, const Patterns& patterns, PrivateFiles& files)
      : space_(std::move(space)), request_(request), patterns_(patterns), files_(files) {}

  Space space() override { return space_; }
  std::unique_ptr<Trial> prepare(const Settings& config) override;
  Work work() const override { return {}; }

  /// Throws RunFailed.
  double run(const Settings& config);
  Settings facts() const;
  bool has_run() const { return !wall_seconds_.empty(); }
  /// What the runs were held to, as a ProgramProof says it.
  std::string compared() const;
  /// Leaves the files that a whole run of the default created. For when all runs are over.
  void publish_files();

 private:
  CommandLine command_for(const Settings& config) const { return filled(request_.application, config); }
  const Settings& default_config() const { return space_.front().config; }
  RunTimes launch(const Settings& config);
  /// `is_misread` says that the program did its part, as far as it knows.
  [[noreturn]] void fail(const Settings& config, Status status, const std::string& reason,
                         bool is_misread = false) const;
  std::string difference(const Settings& config, Results results);
  double limit_for(const Settings& config) const;
  void check_figure(const Settings& config, const RunTimes& times);

  Space space_;
  const Request& request_;
  const Patterns& patterns_;
  PrivateFiles& files_;
  std::shared_ptr<RunFiles> default_files_;
  bool was_default_last_ = true;
  RunTimes latest_default_;
  int figure_checks_ = 0;
  std::optional<Baseline> baseline_;
  /// The longest wall time of each config that has passed, by its key, and the wall time of the fastest run.
  std::map<std::string, double> wall_seconds_;
  double best_seconds_ = std::numeric_limits<double>::infinity();
  double wall_of_best_ = std::numeric_limits<double>::infinity();
};

}  // namespace teamtune
