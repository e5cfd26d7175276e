#include "variants.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <teamtune/escape.hpp>

namespace teamtune::plots {
namespace {

// Each keeps its colour and shape from chart to chart.
constexpr auto known_variants =
    std::to_array<std::string_view>({"blocking", "nonblocking_wait", "nonblocking_test", "persistent_wait",
                                     "persistent_test", "persistent_strict", "partitioned"});
constexpr std::array variant_shapes{"circle",        "square",         "diamond", "triangle-up",
                                    "triangle-down", "triangle-right", "cross"};

}  // namespace

std::string variant_of(const Settings& config) { return printable(config.text_or("variant", "?")); }

std::size_t variant_number(std::string_view name) {
  return std::ranges::find(known_variants, name) - known_variants.begin();
}

std::vector<const Timed*> best_per_variant(const Entry& entry) {
  std::map<std::pair<std::size_t, std::string>, const Timed*> best;
  for (const Timed& timed : entry.variants) {
    const std::string name = variant_of(timed.config);
    const Timed*& known = best[{variant_number(name), name}];
    if (timed.seconds > 0 && (known == nullptr || timed.seconds < known->seconds)) known = &timed;
  }
  std::vector<const Timed*> variants;
  for (const auto& [key, timed] : best) {
    if (timed != nullptr) variants.push_back(timed);
  }
  return variants;
}

Json variant_encodings(const Json& rows) {
  std::vector<std::string> names = distinct(rows, "variant");
  std::ranges::stable_sort(names, {}, variant_number);
  const Json encoding{{"field", "variant"}, {"type", "nominal"}, {"title", "Variant"}, {"scale", {{"domain", names}}}};
  Json encodings{{"color", encoding}, {"shape", encoding}};
  for (const std::string& name : names) {
    encodings["color"]["scale"]["range"].push_back(safe_colour(variant_number(name) + known_variants.size() - 1));
    encodings["shape"]["scale"]["range"].push_back(variant_shapes.at(variant_number(name) % variant_shapes.size()));
  }
  return encodings;
}

std::string format_repeats(double repeats) { return std::isinf(repeats) ? "never" : fmt::format("{:.0f}", repeats); }

}  // namespace teamtune::plots
