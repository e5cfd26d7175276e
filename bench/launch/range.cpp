// A RangePolicy: its schedule, chunk size, occupancy and launch bounds.

#include <fmt/format.h>

#include <algorithm>

#include "launch/bounds_axis.hpp"
#include "launch/pasting.hpp"
#include "launch/policy_kind.hpp"
#include "launch/size_or_auto.hpp"
#include "launch/space.hpp"
#include "launch/walk.hpp"
#include "launch/walk_cpp.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

detail::RangeShape resolve_range(const Settings& config, const detail::Span& span, const Backend& backend) {
  detail::RangeShape shape;
  if (backend.is_host()) {
    const std::string schedule = config.text_or("schedule", "");
    if (schedule != "static" && schedule != "dynamic") throw Skip("the schedule must be static or dynamic");
    shape.is_dynamic = schedule == "dynamic";
    shape.chunk_size = size_or_zero(config, "chunk_size");
    return shape;
  }
  if (backend.has_chunks_as_blocks()) {
    shape.chunk_size = size_or_zero(config, "chunk_size");
    if (!span.is_reduction && shape.chunk_size > backend.team_threads_max)
      throw Skip(
          fmt::format("a chunk is a work-group on {}, and so at most {}", backend.name, backend.team_threads_max));
    return shape;
  }
  shape.occupancy = size_or_zero(config, "occupancy");
  if (shape.occupancy > 100) throw Skip("occupancy is a percentage, up to 100");
  const std::string name = config.text_or("launch_bounds", "");
  const auto bounds = name == span.own.bounds.text() ? span.own.bounds : detail::bounds_named(name);
  if (!bounds) throw Skip(fmt::format("the kernel is not compiled for launch_bounds={}", name));
  shape.bounds = *bounds;
  // One lowers the threads in flight and the other raises them, and together they would double the kernels to compile.
  if (shape.occupancy > 0 && shape.bounds != span.own.bounds)
    throw Skip("occupancy goes only with the policy's own launch bounds");
  return shape;
}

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
  // For the reason that it throws.
  needs_walk(shape, span, backend);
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

std::string range_expression(const Measurement& finalist) {
  const Settings& config = finalist.config;
  const std::string range = is_at_site(finalist.facts)
                                ? "policy.space(), policy.begin(), policy.end()"
                                : finalist.facts.at("begin").text() + ", " + finalist.facts.at("end").text();
  const auto traits = [&](std::string own) {
    if (is_at_site(finalist.facts))
      own += std::string(own.empty() ? "" : ", ") + "Kokkos::IndexType<decltype(policy.begin())>";
    return with_tag(own, finalist.facts);
  };
  if (finalist.facts.find("resolved_chunk_size") != nullptr) {
    const Value& chunk_size = config.at("chunk_size");
    return fmt::format("Kokkos::RangePolicy<{}>({}{})",
                       traits(config.at("schedule") == "dynamic" ? "Kokkos::Schedule<Kokkos::Dynamic>" : ""), range,
                       chunk_size.is_number() ? ", Kokkos::ChunkSize(" + chunk_size.text() + ')' : "");
  }
  std::string policy =
      fmt::format("Kokkos::RangePolicy<{}>({})", traits(bounds_trait(config.at("launch_bounds").text())), range);
  if (!config.at("occupancy").is_number()) return policy;
  return fmt::format("Kokkos::Experimental::prefer({}, Kokkos::Experimental::DesiredOccupancy({}))", policy,
                     config.at("occupancy").text());
}

class RangeKind final : public PolicyKind {
 public:
  std::string name() const override { return "range"; }
  void declare(WorkloadSpec& spec) const override {
    spec.config_axes = range_axes();
    declare_form_axes(spec, 1);
  }
  std::vector<Axis> offered(const Backend& backend) const override { return offered_range_axes(backend); }

  Roles roles(const WorkloadSpec& /*spec*/, const Space& /*space*/, const Backend& backend) const override {
    Roles roles{.kind = name(), .form_axis = form_axis};
    if (backend.is_host()) roles.moves_items = {{"schedule", "dynamic"}, {schedule_axis, "dynamic"}};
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
    if (has_other_form(finalist.config)) return form_statements(finalist, 0);
    return policy_declaration(finalist.facts) + range_expression(finalist) + ';' +
           comment_on_rest(finalist.config, range_axes());
  }

  Space space(const Setup& setup, const LaunchFactory& factory, const Backend& backend) const override {
    detail::Span written;
    with_default_config(setup, [&](const Config& config) { written = policy_of<detail::Span>(factory(config)); });
    const auto examine = [&](const Settings& values, const Config& config) {
      return examine_range(values, policy_of<detail::Span>(factory(config)), backend);
    };
    // Only the user's own request for both is worth a line that says why not.
    const bool is_asked_for =
        find_axis(setup.replaced, "occupancy") != nullptr && find_axis(setup.replaced, "launch_bounds") != nullptr;
    const auto goes_together = [&, own_bounds = written.own.bounds.text()](const Settings& values) {
      return is_asked_for || !backend.heeds_occupancy() || values.text_or("occupancy", "auto") == "auto" ||
             values.text_or("launch_bounds", own_bounds) == own_bounds;
    };
    const bool has_choices = written.forms.has_every_range || !backend.heeds_launch_bounds();
    Space space = build_space(setup, {.own_axes = range_axes(),
                                      .offered = has_choices ? offered_range_axes(backend) : std::vector<Axis>(),
                                      .examine = examine,
                                      .is_worth_listing = goes_together,
                                      .from_policy = changes_from(settings_of({}), settings_of(written.own))});
    return with_other_forms(std::move(space), range_axes(), setup, factory, backend);
  }

  Resolved resolve(const Settings& config, const Launch& launch, const detail::ConfigUse& /*use*/,
                   const Backend& backend) const override {
    if (has_other_form(config)) return {.shape = resolve_form(config, walked_by(launch), backend)};
    const auto& span = policy_of<detail::Span>(launch);
    const detail::RangeShape shape = resolve_range(config, span, backend);
    return {.shape = needs_walk(shape, span, backend) ? detail::Shape(walk_like(shape, span)) : shape};
  }

  bool idles_threads(const detail::Shape& shape, const Launch& launch, const Backend& backend) const override {
    return detail::idles_threads(std::get<detail::RangeShape>(shape), policy_of<detail::Span>(launch), backend);
  }

  Settings problem_of(const Launch& launch) const override {
    const auto& span = policy_of<detail::Span>(launch);
    return tagged({{"size", span.end - span.begin}}, span.tag);
  }

  Settings own_config(const Launch& launch) const override { return settings_of(policy_of<detail::Span>(launch).own); }

  detail::Departure departure(const Settings& config, const Launch& launch, const Backend& backend) const override {
    if (has_other_form(config)) return departure_of_form(config, walked_by(launch), backend);
    return {.reorders = departs_from(own_config(launch), config),
            .varies = !policy_of<detail::Span>(launch).own.is_dynamic && config.text_or("schedule", "") == "dynamic"};
  }
};

}  // namespace

const Kind& detail::range_kind() {
  static const auto& kind = *new RangeKind;
  return kind;
}

}  // namespace teamtune
