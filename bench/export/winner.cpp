#include "export/winner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <span>

#include "journal/machine.hpp"
#include "launch/mdrange.hpp"
#include "launch/size_or_auto.hpp"
#include "launch/team/resolve.hpp"
#include "launch/walk.hpp"
#include "platform/kernel_types.hpp"
#include "support/escape.hpp"
#include "table/answering.hpp"
#include "table/entry_words.hpp"
#include "verify/freedom.hpp"

namespace teamtune {
namespace {

// The kinds read a config for a launch on a device. Those here allow anything, and the export asks the real ones.
constexpr int plenty = 1 << 30;

class AnyKernel final : public detail::Kernel {
 public:
  int team_size(TeamSize which, const TeamShape& /*shape*/) const override {
    return which == TeamSize::largest ? plenty : 2;
  }
  void launch(const std::string& /*label*/, const detail::Shape& /*shape*/) const override {}
};

Backend any_device_like(const Settings& machine) {
  Backend backend{.name = machine.text_or("backend", ""),
                  .gpu = machine.text_or("gpu", ""),
                  .team_threads_max = plenty,
                  .scratch_max = {plenty, plenty},
                  .device_bytes = plenty,
                  .kokkos_version = {}};
  if (!backend.is_host()) backend.vector_length_max = backend.name == "Cuda" ? 32 : 64;
  return backend;
}

std::vector<double> sizes_of(const Settings& problem) {
  std::vector<double> sizes;
  for (const char* axis : {"size", "league", "items"}) {
    if (problem.find(axis) != nullptr) return {problem.number_or(axis, 0)};
  }
  while (const Value* extent = problem.find(fmt::format("extent_{}", sizes.size()))) sizes.push_back(extent->number());
  return sizes;
}

detail::RangeShape own_range(const Settings& config) {
  detail::RangeShape own{.is_dynamic = config.text_or("schedule", "") == "dynamic",
                         .chunk_size = size_or_zero(config, "chunk_size"),
                         .occupancy = size_or_zero(config, "occupancy")};
  const std::string bounds = config.text_or("launch_bounds", "none");
  char* rest = nullptr;
  own.bounds.threads = std::strtoul(bounds.c_str(), &rest, 10);
  if (*rest == 'x') own.bounds.blocks = std::strtoul(rest + 1, nullptr, 10);
  return own;
}

detail::OwnPolicy own_policy(const TableRow& entry, int rank, const Backend& backend) {
  const bool is_reduction = entry.facts.find(detail::reduces_fact) != nullptr;
  const detail::Forms forms{.has_walk = true,
                            .has_blocks = !backend.is_host() && entry.best.find(block_axis) != nullptr,
                            .has_simd = backend.is_host() && !is_reduction,
                            .has_bounds = backend.heeds_launch_bounds(),
                            .has_hint = backend.heeds_launch_bounds()};
  if (entry.problem.find("size") != nullptr)
    return detail::Span{.own = own_range(entry.default_config), .is_reduction = is_reduction, .forms = forms};
  if (entry.problem.find("extent_0") != nullptr) {
    return detail::Box{.rank = rank,
                       .own_tile = asked_tile(entry.default_config, rank),
                       .inner_is_left = true,
                       .is_reduction = is_reduction,
                       .forms = forms};
  }
  detail::Teams teams{.league = 1, .own = shape_of(entry.default_config), .is_written = true, .forms = forms};
  teams.own.scratch_per_team = 1;
  teams.forms.has_hint = forms.has_hint && entry.best.find(form_axis) != nullptr;
  return teams;
}

std::string bounds_text(const detail::Bounds& bounds) {
  return fmt::format("{{{}, {}}}", bounds.threads, bounds.blocks);
}

std::string wish_text(const detail::Shape& shape, int rank) {
  if (const auto* teams = std::get_if<TeamShape>(&shape)) {
    return fmt::format("teams_of({}, {}, {}, {}, {})", teams->team_size, teams->vector_length, teams->scratch_level,
                       bounds_text(teams->bounds), teams->is_light);
  }
  if (const auto* range = std::get_if<detail::RangeShape>(&shape)) {
    return fmt::format("RangeShape{{{}, {}, {}, {}}}", range->is_dynamic, range->chunk_size, range->occupancy,
                       bounds_text(range->bounds));
  }
  if (const auto* tile = std::get_if<detail::PerDimension>(&shape))
    return fmt::format("PerDimension{{{}}}", fmt::join(std::span(*tile).first(rank), ", "));
  if (const auto* walk = std::get_if<detail::Walk>(&shape)) {
    return fmt::format("Walk{{Walk::Form::{}, {}, {}, {}, {}, {}}}",
                       std::array{"flat", "rows", "simd"}.at(static_cast<std::size_t>(walk->form)), walk->is_left,
                       walk->items, walk->is_dynamic, walk->block, bounds_text(walk->bounds));
  }
  return std::holds_alternative<detail::Hinted>(shape) ? "Hinted()" : "{}";
}

detail::Shape own_shape(const detail::OwnPolicy& policy) {
  if (const auto* teams = std::get_if<detail::Teams>(&policy)) return teams->own;
  if (const auto* span = std::get_if<detail::Span>(&policy)) return span->own;
  return std::get<detail::Box>(policy).own_tile;
}

detail::Shape best_shape(const TableRow& entry, const Launch& launch, int rank, const Backend& backend) {
  if (entry.best == entry.default_config) return {};
  const detail::OwnPolicy& policy = launch.parts().policy;
  if (std::holds_alternative<detail::Box>(policy) && !has_other_form(entry.best)) return asked_tile(entry.best, rank);
  const detail::Shape shape = kind_of(launch).resolve(entry.best, launch, {}, backend).shape;
  // Only its options differ.
  return std::holds_alternative<std::monostate>(shape) ? own_shape(policy) : shape;
}

// Whether a site may have a config is asked again when it runs. This is what only tuning can know.
void require_lasting(const TableRow& entry, const Launch& launch, const Backend& backend) {
  if (entry.best == entry.default_config) return;
  const detail::Departure departure = kind_of(launch).departure(entry.best, launch, backend);
  const std::string kept = entry.facts.text_or(keeps_fact, "");
  if ((kept == "order" && departure.reorders) || (!kept.empty() && departure.varies))
    throw Skip(fmt::format("it changes the {} of a kernel whose result follows that", kept));
  if (entry.facts.find(only_build_fact) == nullptr) return;
  const OpeningWords words = words_for(departure.changes_team ? detail::Opening::team_shape : detail::Opening::simd);
  throw Skip(fmt::format(
      "it {}, which {} opened for one build only. To keep it, if {}: launch it with teamtune::parallel_{} from "
      "<teamtune/parallel.hpp>, add teamtune::{} as the last argument, and tune again",
      words.change, words.flag, words.promise, entry.facts.find(detail::reduces_fact) != nullptr ? "reduce" : "for",
      words.at_site));
}

// A table spells out the bytes of a label that is not UTF-8.
std::string label_of(std::string name) {
  const std::string spelt = name;
  for (auto at = name.find("\\x"); at != std::string::npos; at = name.find("\\x", at + 1))
    name.replace(at, 4, 1, static_cast<char>(std::strtoul(name.substr(at + 2, 2).c_str(), nullptr, 16)));
  return as_utf8(name) == spelt ? name : spelt;
}

// "4flux" of "lambda 2 in solver::flux", and "4Flux" of "solver::Flux<2>/Tag".
std::string mangled_part(std::string name) {
  name.erase(std::min(name.find_first_of("<(/"), name.size()));
  name.erase(0, name.find_last_of(": ") + 1);
  return fmt::format("{}{}", name.size(), name);
}

std::string kernel_text(const TableRow& entry, const detail::OwnPolicy& policy, int rank) {
  const auto name = identity_hash(entry.facts.text_or(kernel_fact, ""));
  const auto family = identity_hash(entry.facts.text_or(kernel_family_fact, ""));
  const double bytes = entry.facts.number_or(kernel_bytes_fact, 0);
  if (!name || !family || bytes < 1 || bytes > plenty)
    throw Skip("it does not say which kernel it is for, as an earlier teamtune made it; tune it again");
  const std::array<std::string, 3> policies{"Likeness::teams", "Likeness::range", std::to_string(rank)};
  return fmt::format(
      "{{{}, {}, {:#018x}, {:#018x}, {{{}, {}, {:.0f}}}}}", cpp_string(label_of(entry.workload)),
      entry.facts.find(unlabelled_fact) == nullptr ? "nullptr" : cpp_string(mangled_part(entry.workload)), *name,
      *family, policies.at(policy.index()), entry.facts.find(detail::reduces_fact) != nullptr, bytes);
}

std::string conditions_text(const TableRow& entry, bool is_exact_only) {
  std::vector<std::string> conditions;
  if (entry.problem.find("items") != nullptr) conditions.emplace_back("counts_items");
  if (entry.facts.find(made_of_fact) != nullptr) conditions.emplace_back("says_made_of");
  if (is_exact_only) conditions.emplace_back("at_own_size");
  return conditions.empty() ? "always" : fmt::to_string(fmt::join(conditions, " | "));
}

Settings options_of(const TableRow& entry, const Launch& launch) {
  WorkloadSpec spec{.name = entry.workload, .run = {}};
  kind_of(launch).declare(spec);
  Settings options = entry.best == entry.default_config ? Settings() : entry.best;
  for (const Axis& axis : spec.config_axes) options.erase(axis.name);
  options.erase(form_axis);
  if (entry.machine.find("gpu") != nullptr) options.erase("launch_bounds");
  return options;
}

}  // namespace

WinnerText winner_text(const TableRow& entry, const std::string& options_name) {
  const std::vector<double> sizes = sizes_of(entry.problem);
  const auto is_size = [](double size) { return size >= 1 && size < 0x1p62; };
  if (sizes.empty() || sizes.size() > detail::max_rank || !std::ranges::all_of(sizes, is_size))
    throw Skip("its problem is not the size of a policy");
  const int rank = static_cast<int>(sizes.size());
  const Backend backend = any_device_like(entry.machine);
  const Launch launch(own_policy(entry, rank, backend), std::make_shared<AnyKernel>());
  const std::string kernel = kernel_text(entry, launch.parts().policy, rank);
  const detail::Shape best = best_shape(entry, launch, rank, backend);
  require_lasting(entry, launch, backend);

  static const Settings asker = asker_with(0);
  const auto origin = origin_of(entry, asker);
  const Settings options = options_of(entry, launch);
  WinnerText text;
  if (entry.facts.find(unlabelled_fact) == nullptr) text.label = label_of(entry.workload);
  text.item = fmt::format("    {{{},\n     {{{}, {}, {}, {:.0f}, {}}},\n     {{{{{:.0f}}}, {}}}, {}, {}, {}{}", kernel,
                          cpp_string(backend.name), !backend.is_host(),
                          cpp_string(backend.is_host() ? entry.machine.text_or("cpu", "") : backend.gpu),
                          std::clamp<double>(origin.threads, 0, plenty), origin.demerit, fmt::join(sizes, ", "), rank,
                          wish_text(own_shape(launch.parts().policy), rank), wish_text(best, rank),
                          conditions_text(entry, origin.is_exact_only),
                          options.empty() ? "" : fmt::format(", {{{}, {}}}", options_name, options.size()));
  text.tree_key = fmt::format("{}\n{}\n{}\n{}", kernel, device_text(entry.machine), backend.is_host(),
                              entry.problem.find("items") != nullptr);
  for (const double size : sizes) text.sizes.set(std::to_string(text.sizes.size()), size);
  if (!options.empty())
    text.options = fmt::format("inline constexpr Term {}[] = {};\n", options_name, cpp_terms(options));
  return text;
}

}  // namespace teamtune
