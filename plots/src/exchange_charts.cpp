#include <fmt/format.h>

#include <array>

#include "charts.hpp"
#include "groups.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune::plots {
namespace {

constexpr std::string_view stage_spec = R"json({
  "data": {"values": "$rows"}, "width": 300, "height": {"step": 24},
  "encoding": {"y": "$y"},
  "layer": [
    {"mark": {"type": "bar", "height": 15},
     "encoding": {"x": "$x", "x2": {"field": "begin"}, "tooltip": {"field": "tip"},
                  "color": {"field": "stage", "type": "nominal", "title": null, "legend": {"orient": "bottom"},
                            "scale": {"domain": ["initialisation", "starting", "completion", "freeing", "the rest"],
                                      "range": ["#E69F00", "#56B4E9", "#0072B2", "#CC79A7", "#8C8C8C"]}}}},
    {"mark": {"type": "text", "align": "left", "dx": 6},
     "encoding": {"x": "$x", "text": {"field": "label"}}}]
})json";

constexpr std::string_view hidden_spec = R"json({
  "width": 300, "height": {"step": 24},
  "layer": [
    {"data": {"values": [{}]}, "mark": "rule", "encoding": {"x": {"datum": 0, "type": "quantitative"}}},
    {"data": {"values": "$rows"}, "mark": "point",
     "encoding": {"x": {"field": "percent", "type": "quantitative", "title": "Communication hidden (%)",
                        "scale": {"domain": {"unionWith": [0, 100]}}, "axis": {"tickCount": 6}},
                  "y": "$y", "color": "$calls", "shape": "$calls", "tooltip": {"field": "tip"}}}]
})json";

}  // namespace

MaybeChart stage_times(const Result& result) {
  static constexpr auto stages =
      std::to_array<std::pair<const char*, const char*>>({{"initialisation", "init_seconds"},
                                                          {"starting", "start_seconds"},
                                                          {"completion", "completion_seconds"},
                                                          {"freeing", "free_seconds"}});
  if (!result.entry || result.entry->variants.empty()) return std::nullopt;
  Json rows = Json::array();
  for (const Timed* timed : best_per_group(result)) {
    double end = 0;
    const auto add = [&](const char* stage, double seconds) {
      rows.push_back({{"group", group_of(timed->config, result.roles)},
                      {"stage", stage},
                      {"begin", end},
                      {"end", end + seconds},
                      {"label", ""},
                      {"tip",
                       {{"config", printable(timed->config.text())},
                        {"stage", stage},
                        {"time", format_time(seconds)},
                        {"steady operation", format_time(timed->seconds)}}}});
      end += seconds;
    };
    for (const auto& [stage, fact] : stages) {
      if (const double seconds = timed->facts.number_or(fact, 0); seconds > 0) add(stage, seconds);
    }
    // Without it, a blocking call with its packing would stand beside other variants without theirs.
    const double rest = timed->facts.number_or("communication_seconds", timed->seconds) -
                        timed->facts.number_or("start_seconds", 0) - timed->facts.number_or("completion_seconds", 0);
    if (rest > 0 || end == 0) add("the rest", std::max(0.0, rest));
    if (timed->break_even) rows.back()["label"] = "break-even: " + format_repeats(*timed);
  }
  Json time = quantity({}, "end", "Time (s)", Unit::seconds);
  time.erase("scale");
  return Chart{.title = "The four stages",
               .caption =
                   "A persistent variant initialises and frees once, and starts and completes at every repeat. Each "
                   "stage includes one reading of the clock. The rest is a blocking call, or packing.",
               .spec = spec_from(stage_spec, {{"rows", rows}, {"x", time}, {"y", category(rows, "group")}})};
}

MaybeChart hidden_communication(const Result& result) {
  if (!result.entry) return std::nullopt;
  std::vector<Timed> variants = result.entry->variants;
  std::erase_if(variants, [](const Timed& timed) { return timed.facts.find("hidden_share") == nullptr; });
  if (variants.empty()) return std::nullopt;
  const Roles& roles = result.roles;
  std::ranges::sort(variants, {}, [&](const Timed& timed) {
    return std::pair(timed.config.number_or(roles.poll_axis, 0), group_number(group_of(timed.config, roles), roles));
  });
  Json rows = Json::array();
  for (const Timed& timed : thinned(variants, 300)) {
    Json tip{{"config", printable(timed.config.text())}};
    for (const std::string part : {"communication", "compute", "overlapped"})
      tip[part] = format_time(timed.facts.number_or(part + "_seconds", 0));
    tip["hidden"] = fmt::format("{:.0f}%", 100 * timed.facts.number_or("hidden_share", 0));
    rows.push_back({{"group", group_of(timed.config, roles)},
                    {"polls", timed.config.number_or(roles.poll_axis, 0)},
                    {"percent", 100 * timed.facts.number_or("hidden_share", 0)},
                    {"tip", tip}});
  }
  Json calls = category(rows, "polls", "MPI_Test calls");
  if (distinct(rows, "polls").size() == 1) calls["legend"] = nullptr;
  return Chart{.title = "Overlap",
               .caption =
                   "The share of the exchange that hides behind the kernel, for each finalist. Blocking is the "
                   "control, and should be near zero.",
               .spec = spec_from(hidden_spec, {{"rows", rows}, {"y", category(rows, "group")}, {"calls", calls}})};
}

}  // namespace teamtune::plots
