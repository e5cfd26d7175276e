#include "runtime/online/needed_scratch.hpp"

#include <teamtune/config.hpp>

#include "launch/team/resolve.hpp"

namespace teamtune {
namespace {

class AtBothLevels final : public detail::Kernel {
 public:
  explicit AtBothLevels(std::shared_ptr<const detail::Kernel> kernel) : kernel_(std::move(kernel)) {}

  int team_size_max(const TeamShape& shape) const override { return kernel_->team_size_max(shape); }
  int team_size_recommended(const TeamShape& shape) const override { return kernel_->team_size_recommended(shape); }
  void launch(const std::string& label, int league_size, const TeamShape& shape) const override {
    TeamShape both = shape;
    both.has_both_levels = true;
    kernel_->launch(label, league_size, both);
  }

 private:
  std::shared_ptr<const detail::Kernel> kernel_;
};

}  // namespace

LaunchFactory with_needed_scratch(const LaunchFactory& factory) {
  return [&factory](const Config& config) {
    Launch launch = factory(config);
    const detail::LaunchParts& parts = launch.parts();
    if (parts.scratch_per_team + parts.scratch_per_thread == 0 || config.scratch_level() == 1) return launch;
    if (config.scratch_level() == TeamShape::no_scratch) throw Skip("it needs scratch");
    return Launch(Launch(parts.league, std::make_shared<AtBothLevels>(parts.kernel))
                      .scratch_per_team(parts.scratch_per_team)
                      .scratch_per_thread(parts.scratch_per_thread)
                      .fixed_scratch(parts.fixed_scratch)
                      .before(parts.before)
                      .after(parts.after));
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
