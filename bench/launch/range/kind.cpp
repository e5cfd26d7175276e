#include "launch/kind.hpp"

#include <fmt/format.h>

#include "launch/bounds_axis.hpp"
#include "launch/kernel_experiment.hpp"
#include "launch/pasting.hpp"
#include "launch/range/resolve.hpp"
#include "launch/range/space.hpp"
#include "platform/guard.hpp"

namespace teamtune::detail {
namespace {

std::string range_expression(const Measurement& finalist) {
  const Settings& config = finalist.config;
  const std::string range = finalist.facts.at("begin").text() + ", " + finalist.facts.at("end").text();
  if (finalist.facts.find("resolved_chunk_size") != nullptr) {
    const Value& chunk_size = config.at("chunk_size");
    return fmt::format(
        "Kokkos::RangePolicy<{}>({}{})",
        with_tag(config.at("schedule") == "dynamic" ? "Kokkos::Schedule<Kokkos::Dynamic>" : "", finalist.facts), range,
        chunk_size.is_number() ? ", Kokkos::ChunkSize(" + chunk_size.text() + ')' : "");
  }
  std::string policy = fmt::format("Kokkos::RangePolicy<{}>({})",
                                   with_tag(bounds_trait(config.at("launch_bounds").text()), finalist.facts), range);
  if (!config.at("occupancy").is_number()) return policy;
  return fmt::format("Kokkos::Experimental::prefer({}, Kokkos::Experimental::DesiredOccupancy({}))", policy,
                     config.at("occupancy").text());
}

class RangeKind final : public Kind {
 public:
  std::string name() const override { return "range"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = range_axes(); }
  std::vector<Axis> offered(const Backend& backend) const override { return offered_range_axes(backend); }

  Roles roles(const WorkloadSpec& /*spec*/, const Space& /*space*/, const Backend& backend) const override {
    Roles roles{.kind = name()};
    if (!backend.heeds_launch_bounds()) {
      roles.grid_title = "Chunk size and schedule";
      roles.grid.push_back({.axis = "chunk_size", .title = "Chunk size (iterations)", .labels = {{"auto", "auto"}}});
      roles.grid.push_back({.axis = "schedule", .title = "Schedule", .labels = {{"static", "static"}}});
    } else {
      roles.grid_title = "Launch bounds and occupancy";
      roles.grid.push_back({.axis = "launch_bounds", .title = "Launch bounds (threads × blocks)"});
      for (const Value& bounds : bounds_axis().choices) roles.grid.back().labels.set(bounds.text(), bounds);
      roles.grid.push_back({.axis = "occupancy", .title = "Desired occupancy (%)", .labels = {{"auto", "auto"}}});
    }
    return roles;
  }

  std::string cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                  const Measurement& finalist) const override {
    return "auto policy = " + range_expression(finalist) + ';' + comment_on_rest(finalist.config, range_axes());
  }
};

}  // namespace

const Kind& range_kind() {
  static const RangeKind kind;
  return kind;
}

void tune_range(const Setup& setup, const KernelSpec& spec, const RangeFactory& factory) {
  const RangeFactory build = guarded(factory);
  const auto bind = [&](const Settings& config, const std::string& label) {
    const auto launch = build(Config(config, std::nullopt));
    return [launch, label, shape = resolve_range(config, launch.kernel().span(), backend())] { launch(label, shape); };
  };
  tune_kernel(setup, spec, [&] { return range_space(setup, build, backend()); }, bind);
}

}  // namespace teamtune::detail
