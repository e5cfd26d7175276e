#include "launch/walk.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "launch/bounds_axis.hpp"
#include "launch/pasting.hpp"
#include "launch/size_or_auto.hpp"

namespace teamtune {
namespace {

using detail::Walk;

constexpr const char* order_axis = "launch_order";

Axis choice_axis(const char* name, const std::vector<Value>& choices) {
  return {.name = name, .kind = AxisKind::choice, .values = {choices.front()}, .choices = choices};
}

// The axes besides `launch_form` that make a difference to a walk.
std::vector<const char*> axes_of(const Walked& walked, const Backend& backend) {
  std::vector<const char*> axes;
  if (walked.cells.rank > 1) axes.push_back(order_axis);
  axes.push_back(items_axis);
  if (backend.is_host()) axes.push_back(schedule_axis);
  if (walked.forms.has_blocks) axes.push_back(block_axis);
  if (walked.forms.has_bounds) axes.push_back("launch_bounds");
  return axes;
}

std::vector<Axis> offered_form_axes(const Walked& walked, const Backend& backend) {
  const detail::Forms& forms = walked.forms;
  const bool has_rows = walked.cells.rank > 1;
  std::vector<Value> names{"policy"};
  if (forms.has_walk) names.emplace_back("flat");
  if (forms.has_walk && has_rows) names.emplace_back("rows");
  if (forms.has_simd) names.emplace_back("simd");
  if (forms.has_hint) names.emplace_back("light");
  std::vector<Axis> axes{{.name = form_axis, .values = names}, {.name = order_axis, .values = {"own", "reversed"}}};
  if (!backend.is_host()) {
    const auto items =
        walked.is_reduction ? std::vector<Value>{"auto", 4, 8, 16, 32, 64} : std::vector<Value>{"auto", 2, 4, 8};
    axes.insert(axes.end(), {{.name = items_axis, .values = items},
                             {.name = block_axis, .values = {128, 64, 256}},
                             {.name = "launch_bounds", .values = walk_bounds_values()}});
  } else if (has_rows) {
    // A RangePolicy has a schedule and a chunk size of its own.
    axes.insert(axes.end(), {{.name = items_axis, .values = {"auto", 1, 8}},
                             {.name = schedule_axis, .values = {"static", "dynamic"}}});
  }
  return axes;
}

// Of what a CPU is offered, only rows come in pieces, and only pieces are handed out as threads come free.
bool is_sound_on_cpu(const Settings& values, const Setup& setup) {
  if (find_axis(setup.replaced, items_axis) != nullptr || find_axis(setup.replaced, schedule_axis) != nullptr)
    return true;
  const std::string form = values.text_or(form_axis, "");
  if (form == "simd" && values.text_or(order_axis, "own") != "own") return false;
  const Value* items = values.find(items_axis);
  if (items == nullptr) return true;
  return items->is_number() ? form == "rows" : values.text_or(schedule_axis, "static") == "static";
}

// Most kernels do best on a GPU with large blocks, and with a few items a thread while that still fills the device.
bool is_first_guess_on_gpu(const Walk& walk, const Walked& walked, const Backend& backend) {
  if (walked.forms.has_blocks && walk.block != detail::threads_for_any_kernel) return false;
  double items_at_most = 2.0 / backend.concurrency;
  for (int i = 0; i < walked.cells.rank; ++i) items_at_most *= static_cast<double>(walked.cells.extent.at(i));
  int items = 1;
  for (const int more : walked.is_reduction ? std::vector{4, 8, 16, 32} : std::vector{2}) {
    if (more <= items_at_most) items = more;
  }
  const bool is_by_rows = items > 1 && walked.cells.rank > 1 && !walked.is_reduction;
  return walk.items == items && walk.form == (is_by_rows ? Walk::Form::rows : Walk::Form::flat);
}

int outlook_of(const Walk& walk, const Walked& walked, const Backend& backend) {
  // A policy's order usually suits its data.
  if (walk.is_left != walked.is_left) return -1;
  if (walk.bounds.threads > 0 || walk.is_dynamic) return 0;
  const bool is_likely = backend.is_host() ? walk.items == 0 && walk.form != Walk::Form::rows
                                           : is_first_guess_on_gpu(walk, walked, backend);
  return is_likely ? first_guess : 0;
}

Examined examine_form(const Settings& values, const Config& config, const Walked& walked, const Backend& backend) {
  // A config has only the axes that are read.
  if (values.at(form_axis) != "light") {
    for (const char* axis : axes_of(walked, backend)) config.text(axis);
  }
  const detail::Shape shape = resolve_form(values, walked, backend);
  const auto* walk = std::get_if<Walk>(&shape);
  Examined examined{.facts = {}, .outlook = walk == nullptr ? first_guess : outlook_of(*walk, walked, backend)};
  if (walk == nullptr) return examined;
  examined.facts.update(tag_fact(walked.tag));
  if (walked.cells.rank > 1) examined.facts.set(row_index_fact, walk->is_left ? 0 : walked.cells.rank - 1);
  if (walked.is_reduction) examined.facts.set(detail::reduces_fact, 1);
  detail::Cells cells = walked.cells;
  Walk run = *walk;
  if (!order_cells(cells, run, !backend.is_host(), walked.is_reduction))
    throw Skip(backend.is_host() ? "a walk counts along a row in an int"
                                 : "a walk on a GPU counts its cells in an int");
  if (!backend.is_host()) {
    examined.facts.set(std::string("resolved_") + items_axis, run.items);
    examined.in_effect.set(items_axis, run.items);
    if (run.items == 1) examined.in_effect.set(form_axis, "flat");
  }
  if (walk->form == Walk::Form::simd && !walked.forms.is_simd_safe)
    examined.facts.set(needs_fact, "if neighbouring items share no memory: add .simd_safe() to its launch");
  return examined;
}

}  // namespace

Walked walked_by(const Launch& launch) {
  const auto* span = std::get_if<detail::Span>(&launch.parts().policy);
  return span != nullptr ? walked_by(*span) : walked_by(policy_of<detail::Box>(launch));
}

void declare_form_axes(WorkloadSpec& spec, int rank) {
  std::vector<Axis>& axes = spec.config_axes;
  axes.push_back(choice_axis(form_axis, {"policy", "flat", "rows", "simd", "light"}));
  if (rank > 1) axes.push_back(choice_axis(order_axis, {"own", "reversed"}));
  axes.insert(axes.end(), {{.name = items_axis, .kind = AxisKind::size_or_auto, .values = {"auto"}},
                           choice_axis(schedule_axis, {"static", "dynamic"}),
                           {.name = block_axis, .kind = AxisKind::size, .values = {Walk().block}}});
  if (find_axis(axes, "launch_bounds") == nullptr) axes.push_back(bounds_axis());
}

detail::Shape resolve_form(const Settings& config, const Walked& walked, const Backend& backend) {
  const detail::Forms& forms = walked.forms;
  const std::string form = config.text_or(form_axis, "");
  if (form == "light" && forms.has_hint) return detail::Hinted();
  const bool has_form =
      form == "flat" || (form == "rows" && walked.cells.rank > 1) || (form == "simd" && forms.has_simd);
  if (!has_form || !forms.has_walk) throw Skip(fmt::format("the kernel is not compiled for {}={}", form_axis, form));
  Walk walk{.form = form == "flat" ? Walk::Form::flat : (form == "rows" ? Walk::Form::rows : Walk::Form::simd),
            .is_left = walked.is_left != (walked.cells.rank > 1 && config.text_or(order_axis, "") == "reversed"),
            .items = size_or_zero(config, items_axis)};
  if (walk.form == Walk::Form::simd && walk.is_left != walked.is_left)
    throw Skip("forced SIMD is compiled only for the policy's own order");
  if (backend.is_host()) {
    walk.is_dynamic = config.text_or(schedule_axis, "") == "dynamic";
    return walk;
  }
  walk.items = std::max(1, walk.items);
  // Kokkos's reductions have blocks of that size.
  walk.block = forms.has_blocks ? size_or_zero(config, block_axis)
                                : (walked.is_reduction ? detail::threads_for_any_kernel : walk.block);
  if (forms.has_blocks &&
      (walk.block == 0 || walk.block > detail::threads_for_any_kernel || walk.block % backend.vector_length_max != 0))
    throw Skip(fmt::format("{} must be whole warps, up to the {} threads that suit any kernel", block_axis,
                           detail::threads_for_any_kernel));
  if (forms.has_bounds) walk.bounds = walk_bounds_of(config);
  return walk;
}

Space with_other_forms(Space space, const std::vector<Axis>& policy_axes, const Setup& setup,
                       const LaunchFactory& factory, const Backend& backend) {
  std::optional<Walked> own;
  with_default_config(setup, [&](const Config& config) { own = walked_by(factory(config)); });
  if (!own) return space;
  const auto is_listed = [&](const std::string& axis) { return find_axis(setup.replaced, axis) != nullptr; };
  const Axis* forms = find_axis(setup.replaced, form_axis);
  const bool asks_for_policy = forms != nullptr ? std::ranges::count(forms->values, "policy") > 0
                                                : std::ranges::any_of(policy_axes, is_listed, &Axis::name);
  const bool asks_for_others =
      std::ranges::any_of(std::array{form_axis, order_axis, items_axis, schedule_axis, block_axis}, is_listed);
  const auto is_checked = [&](const Candidate& candidate) {
    return std::ranges::count(setup.extra_configs, candidate.config) > 0;
  };
  if (asks_for_others && !asks_for_policy)
    space.erase(std::remove_if(space.begin() + 1, space.end(), std::not_fn(is_checked)), space.end());

  const auto examine = [&](const Settings& values, const Config& config) {
    const Walked walked = walked_by(factory(config));
    return has_other_form(values) ? examine_form(values, config, walked, backend) : Examined();
  };
  const auto is_worth_listing = [&](const Settings& values) {
    if (asks_for_policy && !asks_for_others) return false;
    return values.text_or(form_axis, "") != "policy" && (!backend.is_host() || is_sound_on_cpu(values, setup));
  };
  for (Candidate& candidate : build_space(setup, {.own_axes = {{.name = form_axis, .values = {}}},
                                                  .offered = offered_form_axes(*own, backend),
                                                  .examine = examine,
                                                  .is_worth_listing = is_worth_listing})) {
    if (has_other_form(candidate.config)) space.push_back(std::move(candidate));
  }
  return space;
}

detail::Departure departure_of_form(const Settings& config, const Walked& walked, const Backend& backend) {
  const std::string form = config.text_or(form_axis, "");
  if (form == "light") return {};
  // As under Kokkos's own launch, thread i then has item i, by which a random pool picks its state.
  const bool keeps_threads =
      !backend.is_host() && !walked.is_reduction && walked.cells.rank == 1 && config.number_or(items_axis, 1) == 1;
  return {.reorders = !keeps_threads,
          .varies = config.text_or(schedule_axis, "") == "dynamic",
          .needs = form == "simd" && !walked.forms.is_simd_safe ? detail::Opening::simd : detail::Opening::none};
}

}  // namespace teamtune
