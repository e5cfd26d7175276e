#pragma once

#include <functional>
#include <string>
#include <teamtune/config.hpp>
#include <teamtune/workload.hpp>
#include <vector>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"

namespace teamtune {

inline constexpr double max_configs_per_problem = 100'000;

/// What a kind finds out about a legal config without running it.
struct Examined {
  Settings facts;
  /// The values that the back end really uses, where others give the same launch. Configs that are equal with these
  /// put in are measured once.
  Settings in_effect{};
  /// If not empty, why the config is skipped in favour of the one that has the values in effect.
  std::string ignored{};
  /// As `Candidate::outlook`.
  int outlook = 0;
};

struct SpaceRules {
  /// Axes of the kind's own stay in every config. Any other stays only if the factory reads it.
  std::vector<Axis> own_axes;
  /// The values for `config_axes` to put in.
  std::vector<Axis> offered;
  /// Builds what a config would run, or throws Skip.
  std::function<Examined(const Settings&, const Config&)> examine;
  /// Given the values of the first few axes, false leaves out every combination that starts with them.
  std::function<bool(const Settings&)> is_worth_listing = [](const Settings&) { return true; };
  /// What the user's own policy sets. It is part of the default, unless the workload states otherwise.
  Settings from_policy{};
  /// Whether `examine` learns the workload's axes only by reading its Config. An axis that is not read at one value is
  /// then not tried at the others.
  bool reads_what_it_uses = false;
};

/// Every config axis at its default, which the workload may have stated.
Settings default_config(const Setup& setup, const Settings& from_policy = {});

/// For a kind that must see the user's own policy first. Does nothing if the factory skips or crashes for the default.
void with_default_config(const Setup& setup, const std::function<void(const Config&)>& look);

/// The workload's config axes, with the values on offer and then the user's replacements.
std::vector<Axis> config_axes(const Workload& workload, const std::vector<Axis>& offered,
                              const std::vector<Axis>& replaced);

/// For a chart: the first two config axes that vary.
std::vector<GridSide> grid_of_options(const WorkloadSpec& spec, const Space& space);

/// The default, then every combination of the config axes that differs in effect, each legal or with a reason.
/// Throws InputError when there are too many.
Space build_space(const Setup& setup, const SpaceRules& rules);

}  // namespace teamtune
