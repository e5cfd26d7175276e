#include "launch/range/space.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "launch/bounds_axis.hpp"
#include "launch/pasting.hpp"
#include "launch/range/resolve.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

// The axes that make no difference, at their plain values.
Settings unused_axes(const detail::Span& span, const Backend& backend) {
  Settings unused;
  if (!backend.is_host()) unused.set("schedule", "static");
  if (!backend.is_host() && (!backend.has_chunks_as_blocks() || span.is_reduction)) unused.set("chunk_size", "auto");
  if (!backend.heeds_occupancy()) unused.set("occupancy", "auto");
  if (!backend.heeds_launch_bounds()) unused.set("launch_bounds", "none");
  return unused;
}

Examined examine_range(const Settings& values, const detail::Span& span, const Backend& backend) {
  const detail::RangeShape shape = resolve_range(values, span, backend);
  Examined examined{.facts = {{"begin", span.begin}, {"end", span.end}}};
  examined.facts.update(tag_fact(span.tag));
  const Settings unused = unused_axes(span, backend);
  examined.in_effect = unused;
  for (const auto& [axis, plain] : unused) {
    if (values.at(axis) != plain)
      examined.ignored = fmt::format("{0} ignores {1}; see {1}={2}", backend.name, axis, plain.text());
  }
  if (backend.heeds_launch_bounds()) return examined;

  const int chunk_size = shape.chunk_size > 0 ? shape.chunk_size : span.automatic_chunk_size;
  examined.facts.set("resolved_chunk_size", chunk_size);
  // Every chunk that holds the whole range gives it all to one thread.
  if (examined.ignored.empty() && unused.find("chunk_size") == nullptr)
    examined.in_effect.set("chunk_size", std::min<std::int64_t>(chunk_size, span.end - span.begin));
  return examined;
}

}  // namespace

Settings settings_of(const detail::RangeShape& shape) {
  const auto size = [](int number) { return number > 0 ? Value(number) : Value("auto"); };
  return {{"schedule", shape.is_dynamic ? "dynamic" : "static"},
          {"chunk_size", size(shape.chunk_size)},
          {"occupancy", size(shape.occupancy)},
          {"launch_bounds", shape.bounds.text()}};
}

std::vector<Axis> range_axes() {
  return {{.name = "schedule", .kind = AxisKind::choice, .values = {"static"}, .choices = {"static", "dynamic"}},
          {.name = "chunk_size", .kind = AxisKind::size_or_auto, .values = {"auto"}},
          {.name = "occupancy", .kind = AxisKind::size_or_auto, .values = {"auto"}},
          bounds_axis()};
}

std::vector<Axis> offered_range_axes(const Backend& backend) {
  if (backend.is_host()) {
    return {{.name = "schedule", .values = {"static", "dynamic"}},
            {.name = "chunk_size", .values = {"auto", 1, 4, 16, 64, 256, 1024, 4096, 16384}}};
  }
  if (backend.has_chunks_as_blocks())
    return {{.name = "chunk_size", .values = {"auto", 16, 32, 64, 128, 256, 512, 1024}}};
  if (!backend.heeds_occupancy()) return {offered_bounds(backend)};
  return {{.name = "occupancy", .values = {"auto", 12, 25, 33, 50, 75}}, offered_bounds(backend)};
}

Space range_space(const Setup& setup, const detail::RangeFactory& factory, const Backend& backend) {
  detail::Span the_default;
  with_default_config(setup, [&](const Config& config) { the_default = factory(config).kernel().span(); });
  const auto examine = [&](const Settings& values, const Config& config) {
    return examine_range(values, factory(config).kernel().span(), backend);
  };
  // Only the user's own request for both is worth a line that says why not.
  const bool is_asked_for =
      find_axis(setup.replaced, "occupancy") != nullptr && find_axis(setup.replaced, "launch_bounds") != nullptr;
  const auto goes_together = [&, own_bounds = the_default.own.bounds.text()](const Settings& values) {
    return is_asked_for || !backend.heeds_occupancy() || values.text_or("occupancy", "auto") == "auto" ||
           values.text_or("launch_bounds", own_bounds) == own_bounds;
  };
  return build_space(setup, {.own_axes = range_axes(),
                             .offered = offered_range_axes(backend),
                             .examine = examine,
                             .is_worth_listing = goes_together,
                             .from_policy = changes_from(settings_of({}), settings_of(the_default.own))});
}

}  // namespace teamtune
