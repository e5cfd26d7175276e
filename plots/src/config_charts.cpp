#include <fmt/format.h>

#include <cmath>
#include <map>

#include "charts.hpp"
#include "measure/interference.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune::plots {
namespace {

struct TimedConfig {
  const Measurement* measurement;
  double seconds;
  /// Its place among the configs that were launched, from 1.
  std::size_t turn;
};

std::vector<TimedConfig> timed_configs(const ProblemRecord& record) {
  std::vector<TimedConfig> timed;
  std::size_t turn = 0;
  for (const Measurement& measurement : record.measurements()) {
    turn += measurement.status == Status::skipped ? 0 : 1;
    const double seconds = measurement.status == Status::ok ? quiet_time(measurement.seconds) : 0;
    if (seconds > 0) timed.push_back({.measurement = &measurement, .seconds = seconds, .turn = turn});
  }
  return timed;
}

Json tip_of(const TimedConfig& timed) {
  return {{"config", printable(timed.measurement->config.text())}, {"first-pass time", format_time(timed.seconds)}};
}

constexpr std::string_view axis_spec = R"json({
  "data": {"values": "$rows"}, "width": 240, "height": {"step": 24},
  "encoding": {"x": "$x", "y": "$y", "tooltip": {"field": "tip"}},
  "layer": [
    {"transform": [{"filter": "datum.label"}], "mark": {"type": "rule", "color": "#56B4E9", "strokeWidth": 7, "opacity": 0.5},
     "encoding": {"x2": {"datum": 1}}},
    {"mark": {"type": "point", "size": 24, "color": "currentColor"}},
    {"transform": [{"filter": "datum.label"}], "mark": {"type": "text", "align": "left", "dx": 8, "limit": 280},
     "encoding": {"text": {"field": "label"}}}]
})json";

constexpr std::string_view spare_spec = R"json({
  "data": {"values": "$rows"},
  "hconcat": [
    {"width": 200, "height": 170, "mark": {"type": "line", "point": true},
     "encoding": {"x": "$x", "y": "$time", "color": "$held", "tooltip": {"field": "tip"}}},
    {"width": 200, "height": 170, "mark": {"type": "line", "point": true},
     "encoding": {"x": "$x", "y": "$memory", "color": "$held", "tooltip": {"field": "tip"}}}]
})json";

constexpr std::string_view progress_spec = R"json({
  "width": 280, "height": 170,
  "encoding": {"x": {"field": "turn", "type": "quantitative", "title": "Configs tried (count)",
                     "scale": {"nice": false}, "axis": {"tickMinStep": 1, "tickCount": 6}},
               "y": "$y", "tooltip": {"field": "tip"}},
  "layer": [
    {"data": {"values": "$tried"}, "mark": {"type": "point", "size": 16, "color": "#8C8C8C", "opacity": 0.8}},
    {"data": {"values": "$leaders"}, "mark": {"type": "line", "interpolate": "step-after", "color": "#D55E00"}}]
})json";

}  // namespace

MaybeChart axis_effects(const Result& result) {
  constexpr std::size_t max_values = 40;
  using Level = std::pair<Value, TimedConfig>;
  std::map<std::string, std::map<Value, TimedConfig>> best_at;
  double fastest = HUGE_VAL;
  for (const TimedConfig& timed : timed_configs(*result.record)) {
    fastest = std::min(fastest, timed.seconds);
    for (const auto& [axis, value] : timed.measurement->config) {
      TimedConfig& best = best_at[axis].try_emplace(value, timed).first->second;
      if (timed.seconds < best.seconds) best = timed;
    }
  }
  std::vector<std::pair<std::string, std::vector<Level>>> axes;
  for (const auto& [axis, values] : best_at) {
    if (values.size() < 2) continue;
    std::vector<Level> levels(values.begin(), values.end());
    std::ranges::sort(levels, std::greater<>(), [](const Level& level) { return level.second.seconds; });
    axes.emplace_back(printable(axis), thinned(levels, max_values));
  }
  if (axes.size() < 2) return std::nullopt;
  std::ranges::stable_sort(axes, std::greater<>(), [](const auto& axis) { return axis.second.front().second.seconds; });

  Json rows = Json::array();
  for (const auto& [axis, levels] : axes) {
    for (const auto& [value, timed] : levels) {
      const std::string text = format_factor(timed.seconds / fastest) + " at " + printable(value.text());
      Json& row =
          rows.emplace_back(Json{{"axis", axis}, {"slowness", timed.seconds / fastest}, {"tip", tip_of(timed)}});
      row["tip"]["costs"] =
          fmt::format("{} at {}={}", format_factor(timed.seconds / fastest), axis, printable(value.text()));
      if (&value == &levels.front().first) row["label"] = text;
    }
  }
  return Chart{
      .title = "Which axis matters most",
      .caption =
          "A dot is the best first-pass time with one value of the axis; the bar reaches its worst value. "
          "After a search, which leaves configs out, these costs are upper bounds.",
      .spec = spec_from(axis_spec, {{"rows", rows},
                                    {"x", quantity(rows, "slowness", "Time over the fastest (factor)", Unit::factor)},
                                    {"y", category(rows, "axis")}})};
}

MaybeChart spare_costs(const Result& result) {
  const Roles& roles = result.roles;
  if (!result.entry || result.entry->best.config.find(roles.spare_axis) == nullptr) return std::nullopt;
  const auto others = [&](Settings config) {
    config.erase(roles.spare_axis);
    return config;
  };
  const Settings winner = others(result.entry->best.config);
  const Settings baseline = others(result.entry->default_config);
  Json rows = Json::array();
  for (const TimedConfig& timed : timed_configs(*result.record)) {
    const auto& [config, status, reason, seconds, batch, facts] = *timed.measurement;
    if (others(config) != winner && others(config) != baseline) continue;
    Json& row = rows.emplace_back(Json{{"held", others(config) == winner ? "as the winner" : "as the default"},
                                       {"factor", config.number_or(roles.spare_axis, 1)},
                                       {"seconds", timed.seconds},
                                       {"bytes", facts.number_or(roles.spare_fact, 0)},
                                       {"tip", tip_of(timed)}});
    row["tip"]["memory"] = format_bytes(row.at("bytes"));
  }
  if (distinct(rows, "factor").size() < 2) return std::nullopt;
  // From zero, so that noise does not look like an effect.
  Json time = quantity(rows, "seconds", "Time per launch (s)", Unit::seconds);
  Json memory = quantity(rows, "bytes", printable(roles.spare_name) + " memory (bytes)", Unit::bytes);
  for (Json* encoding : {&time, &memory}) {
    encoding->erase("scale");
    encoding->at("axis").erase("values");
    encoding->at("axis")["tickCount"] = 4;
  }
  // Steps of a power of two, since the labels are in KiB and MiB.
  const double most =
      std::ranges::max(rows, {}, [](const Json& row) { return row.at("bytes").get<double>(); }).at("bytes");
  const double step = std::exp2(std::ceil(std::log2(std::max(1.0, most / 4))));
  memory["axis"]["values"] = {0, step, 2 * step, 3 * step, 4 * step};
  memory["scale"] = {{"domain", {0, step * (std::floor(most / step) + 1)}}};
  std::string axis = printable(roles.spare_axis);
  std::ranges::replace(axis, '_', ' ');
  return Chart{.title = "Time and memory against " + axis,
               .caption = roles.spare_caption,
               .spec = spec_from(
                   spare_spec, {{"rows", rows},
                                {"x", quantity(rows, "factor", printable(roles.spare_name) + " factor", Unit::factor)},
                                {"time", time},
                                {"memory", memory},
                                {"held", category(rows, "held", "Other axes")}})};
}

MaybeChart search_progress(const Result& result) {
  constexpr std::size_t fewest_configs = 10;
  constexpr std::size_t max_points = 300;
  const auto all = timed_configs(*result.record);
  if (all.size() < fewest_configs) return std::nullopt;
  std::vector<TimedConfig> leaders;
  for (const TimedConfig& timed : all) {
    if (leaders.empty() || timed.seconds < leaders.back().seconds) leaders.push_back(timed);
  }
  leaders.push_back(leaders.back());
  leaders.back().turn = all.back().turn;

  Json parts;
  Json both;
  for (const auto& [name, configs] :
       {std::pair("tried", thinned(all, max_points)), {"leaders", thinned(leaders, max_points)}}) {
    for (const TimedConfig& timed : configs) {
      Json tip = tip_of(timed);
      tip["configs tried"] = timed.turn;
      both.push_back(parts[name].emplace_back(Json{{"turn", timed.turn}, {"seconds", timed.seconds}, {"tip", tip}}));
    }
  }
  parts["y"] = quantity(both, "seconds", "Time per launch (s)", Unit::seconds);
  return Chart{.title = "Search progress",
               .caption = "Configs in the order tried, and the best first-pass time so far." +
                          shown_of(parts.at("tried").size(), all.size(), "configs"),
               .spec = spec_from(progress_spec, parts)};
}

}  // namespace teamtune::plots
