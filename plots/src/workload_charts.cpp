#include <fmt/format.h>

#include <map>

#include "charts.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/text.hpp"

namespace teamtune::plots {
namespace {

constexpr std::size_t max_rows = 40;

constexpr std::string_view winners_spec = R"json({
  "spacing": 16,
  "hconcat": [
    {"data": {"values": "$gains"}, "width": 200, "height": {"step": 23},
     "layer": [
       {"data": {"values": [{}]}, "mark": {"type": "rule", "opacity": 0.5}, "encoding": {"x": {"datum": 1, "type": "quantitative"}}},
       {"mark": {"type": "rule", "color": "#0072B2", "strokeWidth": 2},
        "encoding": {"y": "$problem", "x": "$low", "x2": {"field": "high"}}},
       {"mark": "point", "encoding": {"y": "$problem", "x": "$speedup", "tooltip": {"field": "tip"}}},
       {"mark": {"type": "text", "align": "left", "x": 208}, "encoding": {"y": "$problem", "text": {"field": "label"}}}]},
    {"data": {"values": "$values"}, "width": {"step": "$column_width"}, "height": {"step": 23},
     "encoding": {"x": "$axis", "y": "$unlabelled", "tooltip": {"field": "tip"}},
     "layer": [
       {"mark": {"type": "rect", "cornerRadius": 3, "fill": {"expr": "datum.is_default ? '#88888826' : '#56B4E9'"}}},
       {"mark": {"type": "text", "color": {"expr": "datum.is_default ? '#888' : 'black'"}},
        "transform": [{"calculate": "truncate(datum.value, 20)", "as": "shown"}], "encoding": {"text": {"field": "shown"}}}]}]
})json";

constexpr std::string_view machines_spec = R"json({
  "data": {"values": "$rows"}, "width": 380, "height": {"step": 23}, "mark": {"type": "point", "size": 70},
  "encoding": {"x": "$x", "y": "$y", "color": "$machine", "shape": "$machine", "tooltip": {"field": "tip"}}
})json";

constexpr std::string_view history_spec = R"json({
  "data": {"values": "$rows"}, "width": 480,
  "encoding": {"x": "$x", "y": "$y", "color": "$problem", "tooltip": {"field": "tip"}},
  "layer": [{"mark": "line"}, {"mark": "point", "encoding": {"shape": "$problem"}}]
})json";

std::vector<const Result*> answered(const std::vector<Result>& results) {
  return those_where(results, [](const Result& result) { return result.entry && result.entry->best.seconds > 0; });
}

Json winner_tip(const Result& result) {
  const Entry& entry = *result.entry;
  Json tip{{"problem", result.label},
           {"winner", printable(entry.best.config.text())},
           {"time", format_time(entry.best.seconds)}};
  if (entry.finding == Finding::gain && entry.speedup)
    tip["speed-up"] = fmt::format("{} ({})", format_factor(entry.speedup->value), format_factors(*entry.speedup));
  tip["run"] = result.run;
  return tip;
}

}  // namespace

MaybeChart winners_by_problem(const Series& series) {
  const auto all = answered(series.latest);
  if (all.size() < 2) return std::nullopt;
  Json gains = Json::array();
  Json values = Json::array();
  std::size_t letters = 4;
  for (const Result* result : thinned(all, max_rows)) {
    const Entry& entry = *result->entry;
    if (const auto& gain = entry.speedup) {
      gains.push_back({{"problem", result->label},
                       {"speedup", gain->value},
                       {"low", gain->low},
                       {"high", gain->high},
                       {"label", entry.contender ? "undecided" : format_factor(gain->value)},
                       {"tip", winner_tip(*result)}});
    }
    for (const auto& [axis, value] : entry.best.config) {
      const Value* default_value = entry.default_config.find(axis);
      letters = std::max({letters, axis.size(), value.text().size()});
      values.push_back({{"problem", result->label},
                        {"axis", printable(axis)},
                        {"value", printable(value.text())},
                        {"is_default", default_value != nullptr && *default_value == value},
                        {"tip", winner_tip(*result)}});
    }
  }
  Json parts{{"gains", gains},
             {"values", values},
             {"column_width", (std::min<std::size_t>(letters, 20) * 6.2) + 12},
             {"problem", category(values, "problem")},
             {"axis", category(values, "axis", "The winner's config")},
             {"speedup", quantity(gains, "speedup", "Speed-up over the default (factor)", Unit::factor)}};
  parts["low"] = parts.at("speedup");
  parts["low"]["field"] = "low";
  parts["unlabelled"] = parts.at("problem");
  parts["unlabelled"]["axis"] = nullptr;
  parts["axis"]["axis"]["labelAngle"] = 0;
  parts["axis"]["scale"]["paddingInner"] = 0.04;
  parts["unlabelled"]["scale"].update({{"paddingInner", 0.1}, {"paddingOuter", 0.05}});
  return Chart{.title = "The winner across problems",
               .caption = "Lines are 95% intervals. Blue values differ from the default." +
                          shown_of(max_rows, all.size(), "problems"),
               .spec = spec_from(winners_spec, parts)};
}

MaybeChart machines_side_by_side(const WorkloadResults& workload) {
  if (workload.series.size() < 2) return std::nullopt;
  std::vector<Json> all;
  for (const Series& series : workload.series) {
    for (const Result* result : answered(series.latest)) {
      all.push_back({{"problem", result->label},
                     {"machine", series.hardware},
                     {"seconds", result->entry->best.seconds},
                     {"tip", winner_tip(*result)}});
      all.back()["tip"]["machine"] = series.hardware;
    }
  }
  auto problems = grouped(std::move(all), [](const Json& row) { return row.at("problem").get<std::string>(); });
  std::erase_if(problems, [](const auto& machines) { return machines.size() < 2; });
  if (problems.empty()) return std::nullopt;
  Json rows = Json::array();
  for (const auto& machines : thinned(problems, max_rows)) std::ranges::copy(machines, std::back_inserter(rows));
  Json parts{{"rows", rows},
             {"x", quantity(rows, "seconds", "The winner's time (s)", Unit::seconds)},
             {"y", category(rows, "problem")},
             {"machine", category(rows, "machine")}};
  parts["y"]["axis"]["grid"] = true;
  // What sets two machines apart comes last in their names, so no name is cut.
  parts["machine"]["legend"] = {{"orient", "bottom"}, {"direction", "vertical"}, {"labelLimit", 0}};
  return Chart{
      .title = "Machines side by side",
      .caption = "The problems that more than one machine ran." + shown_of(max_rows, problems.size(), "problems"),
      .spec = spec_from(machines_spec, parts)};
}

MaybeChart times_by_run(const Series& series) {
  constexpr std::size_t max_lines = 7;
  constexpr std::size_t max_runs = 200;
  std::vector<const Result*> problems = answered(series.latest);
  std::erase_if(problems, [](const Result* result) { return answered(result->earlier).empty(); });
  if (problems.empty()) return std::nullopt;

  Json rows = Json::array();
  std::map<std::size_t, std::string> runs;
  for (const Result* newest : thinned(problems, max_lines)) {
    auto results = answered(newest->earlier);
    results.push_back(newest);
    for (const Result* result : thinned(results, max_runs)) {
      runs[result->run_number] = result->run;
      rows.push_back({{"problem", newest->label},
                      {"run", result->run},
                      {"tip", winner_tip(*result)},
                      {"change", result->entry->best.seconds / results.front()->entry->best.seconds}});
    }
  }
  Json parts{{"rows", rows},
             {"x", category(rows, "run", "Run (UTC)")},
             {"y", quantity(rows, "change", "Time over the first run's (factor)", Unit::factor)},
             {"problem", category(rows, "problem")}};
  Json& order = parts["x"]["scale"]["domain"] = Json::array();
  for (const auto& [number, run] : runs) order.push_back(run);
  parts["x"]["axis"] = {{"labelAngle", runs.size() > 2 ? -30 : 0}, {"labelOverlap", "parity"}, {"labelLimit", 220}};
  return Chart{
      .title = "Over time",
      .caption =
          "The winner's time in each run. One run a side cannot tell a small change from noise; teamtune gate can." +
          shown_of(max_lines, problems.size(), "problems"),
      .spec = spec_from(history_spec, parts)};
}

}  // namespace teamtune::plots
