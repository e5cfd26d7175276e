#include "launch/mdrange/space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "launch/mdrange/resolve.hpp"
#include "launch/pasting.hpp"

namespace teamtune {
namespace {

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

Examined examine_tile(const Settings& values, const detail::Box& box, const Backend& backend) {
  const detail::PerDimension tile = resolve_tile(values, box, backend);
  Examined examined;
  for (int i = 0; i < box.rank; ++i) {
    examined.facts.set("resolved_" + tile_axis(i), tile.at(i));
    examined.in_effect.set(tile_axis(i), tile.at(i));
  }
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

}  // namespace

std::vector<Axis> tile_axes(int rank) {
  std::vector<Axis> axes(rank, {.name = {}, .kind = AxisKind::size_or_auto, .values = {"auto"}});
  for (int i = 0; i < rank; ++i) axes[i].name = tile_axis(i);
  return axes;
}

Space mdrange_space(const Setup& setup, int rank, const detail::MDRangeFactory& factory, const Backend& backend) {
  const auto box_for = [&](const Config& config) {
    const detail::Box box = factory(config).kernel().box();
    if (box.rank != rank) {
      throw InputError(fmt::format("workload {} takes an MDRangeProblem<{}>, but its policy has rank {}",
                                   setup.workload->name(), rank, box.rank));
    }
    return box;
  };
  // If the default cannot be built, its extents are not known; these sizes suit most.
  detail::Box the_default;
  the_default.upper.fill(16);
  with_default_config(setup, [&](const Config& config) { the_default = box_for(config); });

  SpaceRules rules{.own_axes = tile_axes(rank), .offered = {}, .examine = {}};
  for (int i = 0; i < rank; ++i) {
    const Axis& declared = *find_axis(setup.workload->spec().config_axes, tile_axis(i));
    if (find_axis(setup.replaced, declared.name) == nullptr && declared.values == std::vector<Value>{"auto"})
      rules.offered.push_back({.name = declared.name, .values = tile_sizes(the_default.extent(i), backend)});
    if (the_default.own_tile != the_default.automatic_tile)
      rules.from_policy.set(declared.name, the_default.own_tile.at(i));
  }
  rules.examine = [&](const Settings& values, const Config& config) {
    return examine_tile(values, box_for(config), backend);
  };
  rules.is_worth_listing = [&](const Settings& values) { return is_sound_offer(values, rules.offered, backend); };
  return build_space(setup, rules);
}

}  // namespace teamtune
