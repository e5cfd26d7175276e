#include "run/command/kind.hpp"

#include <teamtune/escape.hpp>

namespace teamtune {

// Few runs, since each is a whole program.
Effort CommandKind::effort(bool is_quick, bool is_sweep) const {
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

Roles CommandKind::roles(const WorkloadSpec& spec, const Space& /*space*/, const Backend& /*backend*/) const {
  Roles roles{.kind = name(), .grid_title = "The command's axes"};
  for (const Axis& axis : spec.config_axes) {
    if (roles.grid.size() < 2 && axis.values.size() > 1) roles.grid.push_back({.axis = axis.name, .title = axis.name});
  }
  return roles;
}

std::string CommandKind::cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                             const Measurement& finalist) const {
  return printable(shell_text(filled(command_, finalist.config)));
}

}  // namespace teamtune
