#include "launch/kind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "launch/kernel_experiment.hpp"
#include "launch/mdrange/resolve.hpp"
#include "launch/mdrange/space.hpp"
#include "launch/pasting.hpp"
#include "platform/guard.hpp"

namespace teamtune::detail {
namespace {

class MDRangeKind final : public Kind {
 public:
  explicit MDRangeKind(int rank) : rank_(rank) {}

  std::string name() const override { return "mdrange"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = tile_axes(rank_); }

  Roles roles(const WorkloadSpec& /*spec*/, const Space& space, const Backend& backend) const override {
    // The chart has the two dimensions that run fastest within a tile.
    const bool is_left = std::ranges::any_of(
        space, [](const Candidate& candidate) { return candidate.facts.text_or("inner", "") == "Left"; });
    Roles roles{.kind = name(), .grid_title = "Tile sizes"};
    for (const int step : {0, 1}) {
      const std::string axis = tile_axis(is_left ? step : rank_ - 1 - step);
      roles.grid.push_back({.axis = axis, .title = axis + " (cells)", .labels = {{"auto", "auto"}}});
    }
    if (backend.is_host()) return roles;
    for (const Axis& axis : tile_axes(rank_)) roles.block_axes.set(axis.name, 1);
    roles.fewest_threads = backend.fewest_useful_threads();
    return roles;
  }

  std::string cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                  const Measurement& finalist) const override {
    const auto fact = [&](const std::string& name) { return finalist.facts.at(name).text(); };
    std::string tile;
    for (int i = 0; i < rank_; ++i) tile += (i > 0 ? ", " : "") + fact("resolved_" + tile_axis(i));
    const std::string rank =
        fmt::format("Kokkos::Rank<{}, Kokkos::Iterate::{}, Kokkos::Iterate::{}>", rank_, fact("outer"), fact("inner"));
    return fmt::format("auto policy = Kokkos::MDRangePolicy<{}>({{{}}}, {{{}}}, {{{}}});{}",
                       with_tag(rank, finalist.facts), fact("lower"), fact("upper"), tile,
                       comment_on_rest(finalist.config, tile_axes(rank_)));
  }

 private:
  int rank_;
};

}  // namespace

const Kind& mdrange_kind(int rank) {
  static const std::array kinds{MDRangeKind(2), MDRangeKind(3), MDRangeKind(4), MDRangeKind(5), MDRangeKind(6)};
  return kinds.at(rank - 2);
}

void tune_mdrange(const Setup& setup, const KernelSpec& spec, int rank, const MDRangeFactory& factory) {
  const MDRangeFactory build = guarded(factory);
  const auto bind = [&](const Settings& config, const std::string& label) {
    const auto launch = build(Config(config, std::nullopt));
    return [launch, label, tile = resolve_tile(config, launch.kernel().box(), backend())] { launch(label, tile); };
  };
  tune_kernel(setup, spec, [&] { return mdrange_space(setup, rank, build, backend()); }, bind);
}

}  // namespace teamtune::detail
