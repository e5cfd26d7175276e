#pragma once

#include "launch/kind.hpp"
#include "launch/space.hpp"
#include "platform/process/command_line.hpp"
#include "support/escape.hpp"

namespace teamtune {

/// Whole runs of a command, each {name} of which is a config axis.
class CommandKind final : public Kind {
 public:
  CommandKind(CommandLine command, std::vector<Axis> axes) : command_(std::move(command)), axes_(std::move(axes)) {}

  std::string name() const override { return "command"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = axes_; }
  // Few runs, since each is a whole program.
  Effort effort(bool is_quick, bool is_sweep) const override {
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

  Roles roles(const WorkloadSpec& spec, const Space& space, const Backend& /*backend*/) const override {
    return {.kind = name(), .grid = grid_of_options(spec, space), .grid_title = "The command's axes"};
  }

  /// What there is to paste is the command.
  std::string cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                  const Measurement& finalist) const override {
    return printable(shell_text(filled(command_, finalist.config)));
  }

 private:
  CommandLine command_;
  std::vector<Axis> axes_;
};

}  // namespace teamtune
