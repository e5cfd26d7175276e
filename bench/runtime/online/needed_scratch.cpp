#include "runtime/online/needed_scratch.hpp"

#include <teamtune/config.hpp>

#include "launch/team/resolve.hpp"

namespace teamtune {
LaunchFactory with_needed_scratch(const LaunchFactory& factory) {
  return [&factory](const Config& config) {
    Launch launch = factory(config);
    if (!asks_for_scratch(launch) || config.scratch_level() == 1) return launch;
    if (config.scratch_level() == TeamShape::no_scratch) throw Skip("it needs scratch");
    std::get<detail::Teams>(launch.parts().policy).own.has_both_levels = true;
    return launch;
  };
}

std::vector<Value> needed_scratch_levels(const LaunchFactory& factory, Settings default_config) {
  const auto is_legal = [&](const char* level) {
    default_config.set("scratch", level);
    try {
      const BoundLaunch launch(with_needed_scratch(factory), default_config, {});
      return true;
    } catch (const Skip&) {
      return false;
    }
  };
  // Other values of the user's options may need scratch where the default does not, or the other way round.
  if (is_legal("none")) return {"none", "level0"};
  return {is_legal("level0") ? "level0" : "level1", "none"};
}

}  // namespace teamtune
