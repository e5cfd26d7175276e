#pragma once

#include <functional>
#include <limits>
#include <map>

#include "measure/experiment.hpp"
#include "measure/sampling.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/private_files.hpp"
#include "platform/process/process.hpp"
#include "platform/process/reading.hpp"
#include "run/command/figure_check.hpp"
#include "verify/program/baseline.hpp"

namespace teamtune {

/// How one config is run.
struct Invocation {
  CommandLine command;
  Variables variables{};
};

/// How runs are timed and checked. Throws InputError for a bad pattern.
struct Judgement {
  Judgement(OwnFigure figure, const std::string& result_from)
      : time(std::move(figure)), result(compile_pattern("--result-from", result_from)) {}

  OwnFigure time;
  Pattern result;
  std::vector<double> tolerance;
  bool is_bitwise = false;
  bool accepts_any_results = false;
  /// The user's limit on any run.
  double timeout_seconds = std::numeric_limits<double>::infinity();
};

/// Configs that are whole runs of a program. Every run is checked.
///
/// A default that fails leaves nothing to compare with, so it throws InputError when a pattern or the command is at
/// fault, and otherwise RunError. So does a request to stop.
class CommandExperiment final : public Experiment {
 public:
  CommandExperiment(Space space, std::function<Invocation(const Settings&)> invocation, Judgement judgement,
                    PrivateFiles& files)
      : space_(std::move(space)), invocation_(std::move(invocation)), judgement_(std::move(judgement)), files_(files) {}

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
  struct Outcome {
    Status status = Status::ok;
    std::string reason{};
    RunTimes times{};
    /// Whether the program did its part, as far as it knows.
    bool is_misread = false;
  };

  Outcome launch(const Settings& config);
  std::string unnamed_difference(const Settings& config, Results results);
  double limit_for(const Settings& config) const;
  RunTimes run_default();
  RunTimes run_other(const Settings& config);
  void check_figure(const Settings& config, const RunTimes& times);

  Space space_;
  std::function<Invocation(const Settings&)> invocation_;
  Judgement judgement_;
  PrivateFiles& files_;
  std::shared_ptr<RunFiles> default_files_;
  bool was_default_last_ = true;
  RunTimes latest_default_;
  int figure_checks_ = 0;
  std::optional<std::vector<std::string>> reference_;
  /// Without --result-from.
  std::optional<Baseline> baseline_;
  /// The longest wall time of each config that has passed, by its key, and the wall time of the fastest run.
  std::map<std::string, double> wall_seconds_;
  double best_seconds_ = std::numeric_limits<double>::infinity();
  double wall_of_best_ = std::numeric_limits<double>::infinity();
};

/// Few runs, since each is a whole program.
Effort command_effort(bool is_quick, bool is_sweep);

}  // namespace teamtune
