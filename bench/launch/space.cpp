#include "launch/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "journal/roles.hpp"

namespace teamtune {
namespace {

class SpaceBuilder {
 public:
  SpaceBuilder(const Setup& setup, const SpaceRules& rules)
      : setup_(setup), rules_(rules), default_(default_config(setup, rules.from_policy)) {}

  /// Adds the default with these changes, and returns its values of the axes that made a difference.
  Settings add(const Settings& changes) {
    Settings values = default_;
    values.update(changes);
    if (!setup_.may_build(values)) {
      if (seen_.insert(values.key()).second)
        space_.push_back({.config = values, .skip_reason = "it has crashed or hung before"});
      return values;
    }
    const Config config(values, std::nullopt);
    Candidate candidate;
    Examined examined;
    try {
      examined = rules_.examine(values, config);
    } catch (const Skip& skip) {
      candidate.skip_reason = skip.what();
    }
    for (const auto& [name, value] : values) {
      if (config.use().axes.contains(name) || find_axis(rules_.own_axes, name) != nullptr)
        candidate.config.set(name, value);
    }
    Settings heeded = candidate.config;
    if (!seen_.insert(heeded.key()).second) return heeded;
    if (candidate.skip_reason.empty()) candidate.skip_reason = why_repeated(candidate.config, examined);
    candidate.facts = std::move(examined.facts);
    candidate.outlook = examined.outlook;
    if (const auto seconds = config.use().setup_seconds) candidate.facts.set(setup_fact, *seconds);
    space_.push_back(std::move(candidate));
    return heeded;
  }

  /// Adds every combination of `axes` after `values`, and returns one that has all the axes that made a difference.
  Settings add_all(Settings values, std::span<const Axis> axes) {
    if (axes.empty()) {
      if (static_cast<double>(++listed_) > max_configs_per_problem) {
        throw InputError(
            fmt::format("{} would have more configs a problem than the limit of {:.0f}; narrow it with --axis",
                        setup_.workload->name(), max_configs_per_problem));
      }
      return add(values);
    }
    Settings heeded;
    for (const Value& value : axes.front().values) {
      values.set(axes.front().name, value);
      if (!rules_.is_worth_listing(values)) continue;
      heeded.update(add_all(values, axes.subspan(1)));
      // If nothing read this value, the axis's others would give the same configs.
      if (rules_.reads_what_it_uses && !heeded.empty() && heeded.find(axes.front().name) == nullptr) break;
    }
    return heeded;
  }

  Space take() { return std::move(space_); }

 private:
  // Empty for a launch that no earlier config makes. The default comes first, and runs as it is stated.
  std::string why_repeated(const Settings& config, const Examined& examined) {
    Settings plain = config;
    plain.update(examined.in_effect);
    if (!examined.ignored.empty() && !space_.empty()) {
      add(plain);
      return examined.ignored;
    }
    const auto [first, is_new] = measured_as_.emplace(plain.key(), config);
    // A table's winner is measured under its own name.
    if (is_new || std::ranges::count(setup_.extra_configs, config) > 0) return {};
    Settings difference;
    for (const auto& [name, value] : first->second) {
      if (config.at(name) != value) difference.set(name, value);
    }
    return "this is the same launch as " + difference.text();
  }

  const Setup& setup_;
  const SpaceRules& rules_;
  Settings default_;
  Space space_;
  std::size_t listed_ = 0;
  std::unordered_set<std::string> seen_;
  std::unordered_map<std::string, Settings> measured_as_;
};

std::vector<Axis> listed_axes(const Setup& setup, const SpaceRules& rules) {
  std::vector<Axis> axes = config_axes(*setup.workload, rules.offered, setup.replaced);
  const Settings defaults = default_config(setup, rules.from_policy);
  for (Axis& axis : axes) {
    // A stated value is also tried with other values of the other axes.
    const Value& stated = defaults.at(axis.name);
    if (find_axis(setup.replaced, axis.name) == nullptr && std::ranges::count(axis.values, stated) == 0 &&
        stated != find_axis(setup.workload->spec().config_axes, axis.name)->values.front())
      axis.values.push_back(stated);
  }
  return axes;
}

}  // namespace

Settings default_config(const Setup& setup, const Settings& from_policy) {
  Settings config = setup.workload->default_config();
  config.update(from_policy);
  config.update(setup.workload->spec().default_launch);
  config.update(setup.findings->default_launch);
  return config;
}

void with_default_config(const Setup& setup, const std::function<void(const Config&)>& look) {
  const Settings values = default_config(setup);
  try {
    if (setup.may_build(values)) look(Config(values, std::nullopt));
  } catch (const Skip&) {  // NOLINT(bugprone-empty-catch): the space will have the reason
  }
}

std::vector<Axis> config_axes(const Workload& workload, const std::vector<Axis>& offered,
                              const std::vector<Axis>& replaced) {
  std::vector<Axis> axes = workload.spec().config_axes;
  for (Axis& axis : axes) {
    const Axis* offer = find_axis(offered, axis.name);
    if (const Axis* replacement = find_axis(replaced, axis.name)) {
      axis.values = replacement->values;
    } else if (offer != nullptr && axis.values == std::vector{offer->values.front()}) {
      axis.values = offer->values;
    }
  }
  return axes;
}

std::vector<GridSide> grid_of_options(const WorkloadSpec& spec, const Space& space) {
  std::vector<GridSide> grid;
  for (const Axis& axis : spec.config_axes) {
    const auto differs = [&](const Candidate& candidate) {
      return candidate.config.text_or(axis.name, "") != space.front().config.text_or(axis.name, "");
    };
    if (grid.size() < 2 && std::ranges::any_of(space, differs)) grid.push_back({.axis = axis.name, .title = axis.name});
  }
  return grid;
}

Space build_space(const Setup& setup, const SpaceRules& rules) {
  SpaceBuilder builder(setup, rules);
  builder.add({});
  builder.add_all({}, listed_axes(setup, rules));
  for (const Settings& config : setup.extra_configs) builder.add(config);
  return builder.take();
}

}  // namespace teamtune
