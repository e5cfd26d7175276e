#pragma once

#include "launch/kind.hpp"
#include "platform/process/command_line.hpp"

namespace teamtune {

/// Whole runs of a command, each {name} of which is a config axis.
class CommandKind final : public Kind {
 public:
  CommandKind(CommandLine command, std::vector<Axis> axes) : command_(std::move(command)), axes_(std::move(axes)) {}

  std::string name() const override { return "command"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = axes_; }
  Effort effort(bool is_quick, bool is_sweep) const override;
  Roles roles(const WorkloadSpec& spec, const Space& space, const Backend& backend) const override;
  /// What there is to paste is the command.
  std::string cpp(const WorkloadSpec& spec, const Settings& problem, const Measurement& finalist) const override;

 private:
  CommandLine command_;
  std::vector<Axis> axes_;
};

}  // namespace teamtune
