// An MDRangePolicy: the size of its tile in each dimension.

#include "launch/mdrange.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "launch/pasting.hpp"
#include "launch/policy_kind.hpp"
#include "launch/size_or_auto.hpp"
#include "launch/space.hpp"
#include "launch/walk.hpp"
#include "launch/walk_cpp.hpp"

namespace teamtune {
namespace {

std::string tile_axis(int dimension) { return "tile_" + std::to_string(dimension); }

std::vector<Axis> tile_axes(int rank) {
  std::vector<Axis> axes(rank, {.name = {}, .kind = AxisKind::size_or_auto, .values = {"auto"}});
  for (int i = 0; i < rank; ++i) axes[i].name = tile_axis(i);
  return axes;
}

// Sizes below the extent, and the extent itself. A CPU's time changes slowly with the tile, and its tiles have no
// limit to keep their number down, so it takes longer steps.
std::vector<Value> tile_sizes(std::int64_t extent, const Backend& backend) {
  const std::int64_t most = backend.is_host() ? max_int_size : backend.team_threads_max;
  const std::int64_t largest = std::clamp<std::int64_t>(extent, 1, most);
  std::vector<Value> sizes{"auto"};
  for (std::int64_t size = 1; size < largest; size *= backend.is_host() && size >= 4 ? 4 : 2) sizes.emplace_back(size);
  sizes.emplace_back(largest);
  return sizes;
}

// Of the sizes on offer: all auto or all numbers, and on a GPU no more than a block holds.
bool is_sound_offer(const Settings& values, const std::vector<Axis>& offered, const Backend& backend) {
  bool has_auto = false;
  bool has_number = false;
  double cells = 1;
  for (const Axis& axis : offered) {
    const Value* size = values.find(axis.name);
    if (size == nullptr) continue;
    (size->is_number() ? has_number : has_auto) = true;
    cells *= values.number_or(axis.name, 1);
  }
  return !(has_auto && has_number) && (backend.is_host() || cells <= backend.team_threads_max);
}

// Short runs along the index that moves fastest waste most of each cache line, or of each vector.
int outlook_of(const detail::PerDimension& tile, const detail::Box& box, const Backend& backend) {
  const int inner = box.inner_is_left ? 0 : box.rank - 1;
  const std::int64_t sound = std::min<std::int64_t>(backend.is_host() ? 64 : 16, box.extent(inner));
  return -(tile.at(inner) < sound ? 1 : 0) - (4 * tile.at(inner) < sound ? 1 : 0);
}

Examined examine_tile(const Settings& values, const detail::Box& box, const Backend& backend) {
  const detail::PerDimension tile = legal_tile(asked_tile(values, box.rank), box, backend);
  Examined examined;
  for (int i = 0; i < box.rank; ++i) {
    examined.facts.set("resolved_" + tile_axis(i), tile.at(i));
    examined.in_effect.set(tile_axis(i), tile.at(i));
  }
  examined.outlook = outlook_of(tile, box, backend);
  examined.facts.update(tag_fact(box.tag));
  const auto listed = [&](const detail::PerDimension& point) {
    return fmt::to_string(fmt::join(std::span(point).first(box.rank), ", "));
  };
  examined.facts.update({{"lower", listed(box.lower)},
                         {"upper", listed(box.upper)},
                         {"outer", box.outer_is_left ? "Left" : "Right"},
                         {"inner", box.inner_is_left ? "Left" : "Right"}});
  return examined;
}

class MDRangeKind final : public PolicyKind {
 public:
  explicit MDRangeKind(int rank) : rank_(rank) {}

  std::string name() const override { return "mdrange"; }
  void declare(WorkloadSpec& spec) const override {
    spec.config_axes = tile_axes(rank_);
    declare_form_axes(spec, rank_);
  }

  Roles roles(const WorkloadSpec& /*spec*/, const Space& space, const Backend& backend) const override {
    // The chart has the two dimensions that run fastest within a tile.
    const bool is_left = std::ranges::any_of(
        space, [](const Candidate& candidate) { return candidate.facts.text_or("inner", "") == "Left"; });
    Roles roles{.kind = name(), .form_axis = form_axis, .grid_title = "Tile sizes"};
    for (int step = 0; step < std::min(2, rank_); ++step) {
      const std::string axis = tile_axis(is_left ? step : rank_ - 1 - step);
      roles.grid.push_back({.axis = axis, .title = axis + " (cells)", .labels = {{"auto", "auto"}}});
    }
    if (backend.is_host()) {
      roles.moves_items = {{schedule_axis, "dynamic"}};
      return roles;
    }
    for (const Axis& axis : tile_axes(rank_)) roles.block_axes.set(axis.name, 1);
    roles.fewest_threads = backend.fewest_useful_threads();
    return roles;
  }

  std::string cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                  const Measurement& finalist) const override {
    if (has_other_form(finalist.config)) return form_statements(finalist, rank_);
    const auto fact = [&](const std::string& name) { return finalist.facts.at(name).text(); };
    std::string tile;
    for (int i = 0; i < rank_; ++i) tile += (i > 0 ? ", " : "") + fact("resolved_" + tile_axis(i));
    const std::string rank =
        fmt::format("Kokkos::Rank<{}, Kokkos::Iterate::{}, Kokkos::Iterate::{}>", rank_, fact("outer"), fact("inner"));
    if (is_at_site(finalist.facts)) {
      return fmt::format(
          "auto tuned_policy = std::decay_t<decltype(policy)>(policy.space(), policy.m_lower, policy.m_upper, "
          "{{{{{}}}}});{}",
          tile, comment_on_rest(finalist.config, tile_axes(rank_)));
    }
    return fmt::format("auto policy = Kokkos::MDRangePolicy<{}>({{{}}}, {{{}}}, {{{}}});{}",
                       with_tag(rank, finalist.facts), fact("lower"), fact("upper"), tile,
                       comment_on_rest(finalist.config, tile_axes(rank_)));
  }

  Space space(const Setup& setup, const LaunchFactory& factory, const Backend& backend) const override {
    const auto box_for = [&](const Config& config) {
      const detail::Box box = policy_of<detail::Box>(factory(config));
      if (box.rank != rank_) {
        throw InputError(fmt::format("workload {} takes an MDRangeProblem<{}>, but its policy has rank {}",
                                     setup.workload->name(), rank_, box.rank));
      }
      return box;
    };
    // If the default cannot be built, its extents are not known; these sizes suit most.
    detail::Box written;
    written.upper.fill(16);
    with_default_config(setup, [&](const Config& config) { written = box_for(config); });

    SpaceRules rules{.own_axes = tile_axes(rank_), .offered = {}, .examine = {}};
    for (int i = 0; i < rank_; ++i) {
      const Axis& declared = *find_axis(setup.workload->spec().config_axes, tile_axis(i));
      if (find_axis(setup.replaced, declared.name) == nullptr && declared.values == std::vector<Value>{"auto"})
        rules.offered.push_back({.name = declared.name, .values = tile_sizes(written.extent(i), backend)});
      if (written.own_tile != written.automatic_tile) rules.from_policy.set(declared.name, written.own_tile.at(i));
    }
    rules.examine = [&](const Settings& values, const Config& config) {
      return examine_tile(values, box_for(config), backend);
    };
    rules.is_worth_listing = [&](const Settings& values) { return is_sound_offer(values, rules.offered, backend); };
    return with_other_forms(build_space(setup, rules), tile_axes(rank_), setup, factory, backend);
  }

  Resolved resolve(const Settings& config, const Launch& launch, const detail::ConfigUse& /*use*/,
                   const Backend& backend) const override {
    if (has_other_form(config)) return {.shape = resolve_form(config, walked_by(launch), backend)};
    return {.shape = legal_tile(asked_tile(config, rank_), policy_of<detail::Box>(launch), backend)};
  }

  bool idles_threads(const detail::Shape& shape, const Launch& launch, const Backend& backend) const override {
    return detail::idles_threads(std::get<detail::PerDimension>(shape), policy_of<detail::Box>(launch), backend);
  }

  Settings problem_of(const Launch& launch) const override {
    const auto& box = policy_of<detail::Box>(launch);
    Settings extents;
    for (int i = 0; i < rank_; ++i) extents.set("extent_" + std::to_string(i), box.extent(i));
    return tagged(extents, box.tag);
  }

  Settings own_config(const Launch& launch) const override {
    const detail::PerDimension tile = policy_of<detail::Box>(launch).written_tile();
    Settings own;
    for (int i = 0; i < rank_; ++i) own.set(tile_axis(i), tile.at(i) == 0 ? Value("auto") : Value(tile.at(i)));
    return own;
  }

  detail::Departure departure(const Settings& config, const Launch& launch, const Backend& backend) const override {
    if (has_other_form(config)) return departure_of_form(config, walked_by(launch), backend);
    return {.reorders = departs_from(own_config(launch), config)};
  }

 private:
  int rank_;
};

}  // namespace

detail::PerDimension asked_tile(const Settings& config, int rank) {
  if (config.find(tile_axis(rank)) != nullptr) throw Skip("the tile is for a policy of a higher rank");
  detail::PerDimension tile{};
  for (int i = 0; i < rank; ++i) tile.at(i) = size_or_zero(config, tile_axis(i));
  return tile;
}

const Kind& detail::mdrange_kind(int rank) {
  static const auto& kinds =
      *new std::array{MDRangeKind(1), MDRangeKind(2), MDRangeKind(3), MDRangeKind(4), MDRangeKind(5), MDRangeKind(6)};
  return kinds.at(rank - 1);
}

}  // namespace teamtune
