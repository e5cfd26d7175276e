#include <fmt/format.h>

#include <array>
#include <map>
#include <set>
#include <tuple>

#include "charts.hpp"
#include "measure/finalist_times.hpp"
#include "measure/interference.hpp"
#include "measure/verdict.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune::plots {
namespace {

// The most rows, columns and panels.
constexpr std::array<std::size_t, 3> max_along{40, 12, 4};

constexpr std::string_view heat_map_spec = R"json({
  "data": {"values": "$cells"},
  "facet": {"column": {"field": "panel", "type": "nominal", "title": null, "sort": {"field": "panel_number", "op": "min"}}},
  "spacing": 14,
  "spec": {
    "width": {"step": "$cell_width"}, "height": {"step": 23},
    "encoding": {
      "x": {"field": "column", "type": "nominal", "title": "$column_title",
            "scale": {"domain": "$columns", "paddingInner": 0.05}, "axis": {"labelAngle": 0, "labelLimit": "$cell_width"}},
      "y": {"field": "row", "type": "nominal", "title": "$row_title",
            "scale": {"domain": "$rows", "paddingInner": 0.1}},
      "tooltip": {"field": "tip"}},
    "layer": [
      {"transform": [{"filter": "datum.status == 'ok'"}], "mark": "rect",
       "encoding": {"fill": {"field": "slowness", "type": "quantitative", "title": ["Time over", "the winner's"],
                             "scale": {"type": "log", "domain": [1, 8], "clamp": true,
                                       "scheme": "viridis", "reverse": true},
                             "legend": {"values": [1, 2, 4, 8], "gradientLength": 70,
                                        "labelExpr": "datum.value + (datum.value == 8 ? '× or more' : '×')"}}}},
      {"transform": [{"filter": "datum.status != 'ok'"}], "mark": "rect",
       "encoding": {"color": {"field": "status", "type": "nominal", "legend": null,
                              "scale": {"domain": ["skipped", "wrong", "crashed", "timeout"],
                                        "range": ["#88888826", "#D55E00", "#CC79A7", "#E69F00"]}}}},
      {"mark": {"type": "text", "fontSize": 10, "color": {"expr": "datum.ink"}},
       "encoding": {"text": {"field": "label"}}},
      {"transform": [{"filter": "datum.is_winner"}],
       "mark": {"type": "rect", "filled": false, "stroke": "#D55E00", "strokeWidth": {"expr": "datum.is_default ? 6 : 3"}}},
      {"transform": [{"filter": "datum.is_default"}],
       "mark": {"type": "rect", "filled": false, "stroke": "white", "strokeWidth": 2.5}},
      {"transform": [{"filter": "datum.is_default"}],
       "mark": {"type": "rect", "filled": false, "stroke": "black", "strokeWidth": 2.5, "strokeDash": [4, 3]}}]}
})json";

// A value along one side. Those that the side has labels for come first.
struct Tick {
  std::ptrdiff_t rank = 0;
  Value value = "";
  std::string label;
  /// A row that holds only the default.
  bool is_apart = false;

  bool operator==(const Tick& other) const { return value == other.value && is_apart == other.is_apart; }
  bool operator<(const Tick& other) const {
    return std::tuple(!is_apart, rank, value) < std::tuple(!other.is_apart, other.rank, other.value);
  }
};

// Row, column and panel.
using Place = std::array<Tick, 3>;

// What gives a config the right to stand for its cell, the strongest first.
enum class Claim { winner, finalist, first_pass, failed, skipped, none };

struct Cell {
  const Measurement* shown = nullptr;
  Claim claim = Claim::none;
  double seconds = HUGE_VAL;
  std::map<Status, std::size_t> counts{};
};

Place place_of(const Settings& config, const Roles& roles) {
  Place place;
  for (std::size_t i = 0; i < std::min(place.size(), roles.grid.size()); ++i) {
    const GridSide& side = roles.grid[i];
    const Value* read = config.find(side.axis);
    const Value value = read != nullptr ? *read : "–";
    const auto rank = std::ranges::find(side.labels, value.text(), &Settings::Item::first) - side.labels.begin();
    place.at(i) = {.rank = rank, .value = value, .label = printable(side.labels.text_or(value.text(), value.text()))};
  }
  return place;
}

// Among other configs the default would lend its dashes to one of theirs, so it then gets a row of its own.
Place place_of_default(const Result& result) {
  const ProblemRecord& record = *result.record;
  Place place = place_of(record.default_config, result.roles);
  const auto shares_it = [&](const Measurement& measurement) {
    return measurement.config != record.default_config && place_of(measurement.config, result.roles) == place;
  };
  const bool has_won = result.entry && result.entry->best.config == record.default_config;
  if (!has_won && std::ranges::any_of(record.measurements(), shares_it)) {
    place[0].is_apart = true;
    place[0].label += " (default)";
  }
  return place;
}

// A finalist has the time that the table has.
Cell cell_of(const Measurement& measurement, const Result& result, const std::optional<FinalistTimes>& finalist_times) {
  if (measurement.status != Status::ok)
    return {.shown = &measurement, .claim = measurement.status == Status::skipped ? Claim::skipped : Claim::failed};
  const auto finalist = finalist_index(result.record->confirmation, measurement.config);
  if (!finalist || !finalist_times)
    return {.shown = &measurement, .claim = Claim::first_pass, .seconds = quiet_time(measurement.seconds)};
  return {.shown = &measurement,
          .claim = measurement.config == result.entry->best.config ? Claim::winner : Claim::finalist,
          .seconds = finalist_times->seconds(*finalist)};
}

std::map<Place, Cell> cells_of(const Result& result, const Place& default_place) {
  const ProblemRecord& record = *result.record;
  std::optional<FinalistTimes> finalist_times;
  if (result.entry) finalist_times.emplace(record.confirmation);
  std::map<Place, Cell> cells;
  for (const Measurement& measurement : record.measurements()) {
    Cell& cell =
        cells[measurement.config == record.default_config ? default_place : place_of(measurement.config, result.roles)];
    ++cell.counts[measurement.status];
    const Cell own = cell_of(measurement, result, finalist_times);
    if (std::pair(own.claim, own.seconds) < std::pair(cell.claim, cell.seconds))
      std::tie(cell.shown, cell.claim, cell.seconds) = std::tie(own.shown, own.claim, own.seconds);
  }
  return cells;
}

// The values to draw along one side, always with those of the marked cells.
std::set<Tick> ticks_along(std::size_t side, const std::map<Place, Cell>& cells, const std::vector<Place>& marked,
                           const Roles& roles, std::string& caption) {
  std::set<Tick> all;
  for (const auto& [place, cell] : cells) all.insert(place.at(side));
  const auto spread = thinned(std::vector(all.begin(), all.end()), max_along.at(side));
  std::set<Tick> kept(spread.begin(), spread.end());
  for (const Place& place : marked) {
    if (all.contains(place.at(side))) kept.insert(place.at(side));
  }
  if (side < roles.grid.size()) caption += shown_of(kept.size(), all.size(), "values of " + roles.grid[side].axis);
  return kept;
}

// What the facts say that the config's "auto" values stood for.
Settings resolved_values(const Measurement& measurement) {
  Settings resolved;
  for (const auto& [axis, value] : measurement.config) {
    if (const Value* fact = measurement.facts.find("resolved_" + axis); fact != nullptr && *fact != value)
      resolved.set(axis, *fact);
  }
  return resolved;
}

std::string what_it_is(const Cell& cell, bool is_default, double slowness) {
  if (cell.claim == Claim::winner) return is_default ? "the default, which is kept" : "the winner";
  if (is_default) return "the default";
  if (cell.claim == Claim::finalist)
    return slowness < 1 ? "a finalist; it was not shown to really beat the winner" : "a finalist";
  return cell.claim == Claim::first_pass ? "timed in the first pass only" : std::string(to_string(cell.shown->status));
}

Json tip_of(const Cell& cell, bool is_default, double slowness) {
  const Measurement& shown = *cell.shown;
  Json tip{{"config", printable(shown.config.text())}, {"is", what_it_is(cell, is_default, slowness)}};
  if (shown.status == Status::ok) {
    tip["time"] = format_time(cell.seconds);
    tip["over the winner's"] = format_factor(slowness);
    if (const Settings resolved = resolved_values(shown); !resolved.empty()) tip["ran as"] = printable(resolved.text());
  } else {
    tip["reason"] = printable(shown.reason);
  }
  tip["configs here"] = status_counts(cell.counts);
  return tip;
}

Json row_of(const Place& place, const Cell& cell, bool is_default, double slowness) {
  const auto& [down, across, panel] = place;
  const Status status = cell.shown->status;
  const bool is_winner = cell.claim == Claim::winner;
  Json row{{"row", down.label},
           {"column", across.label},
           {"panel", panel.label},
           {"status", to_string(status)},
           {"label", to_string(status)},
           {"ink", status == Status::skipped ? "#888" : "black"},
           {"is_winner", is_winner},
           {"is_default", is_default},
           {"tip", tip_of(cell, is_default, slowness)}};
  if (status != Status::ok) return row;
  const bool hides_failures = cell.counts.rbegin()->first > Status::skipped;
  row.update({{"seconds", cell.seconds},
              {"slowness", slowness},
              {"label", fmt::format("{}{}{}{}", is_winner ? "★ " : "", cell.claim == Claim::first_pass ? "~" : "",
                                    format_factor(slowness), hides_failures ? " !" : "")},
              {"ink", slowness < 2.6 ? "black" : "white"}});
  return row;
}

}  // namespace

MaybeChart heat_map(const Result& result) {
  const Roles& roles = result.roles;
  if (roles.grid.empty()) return std::nullopt;
  const Place default_place = place_of_default(result);
  const auto cells = cells_of(result, default_place);
  if (cells.size() < (default_place[0].is_apart ? 3U : 2U)) return std::nullopt;

  std::string caption =
      "★ is the winner and the dashed cell is the default, with the table's times. Any other cell is its fastest "
      "config over the other axes. ~ marks a rougher time from the first pass, ! says that other configs there "
      "failed, and a blank cell was not tried.";
  const auto& entry = result.entry;
  const Place winner = entry ? place_of(entry->best.config, roles) : default_place;
  const auto along = [&](std::size_t side) {
    return ticks_along(side, cells, {default_place, winner}, roles, caption);
  };
  const std::set<Tick> rows = along(0);
  const std::set<Tick> columns = along(1);
  const std::set<Tick> panels = along(2);
  const double best =
      entry ? entry->best.seconds
            : std::ranges::min_element(cells, {}, [](const auto& item) { return item.second.seconds; })->second.seconds;

  // A panel is at least as wide as its axis title.
  Json parts{{"cells", Json::array()},
             {"cell_width", std::max<std::size_t>(52, 126 / columns.size())},
             {"row_title", printable(roles.grid[0].title)},
             {"column_title", roles.grid.size() > 1 ? printable(roles.grid[1].title) : ""}};
  for (const auto& [place, cell] : cells) {
    const auto& [down, across, panel] = place;
    if (!rows.contains(down) || !columns.contains(across) || !panels.contains(panel)) continue;
    const bool is_default = cell.shown->config == result.record->default_config;
    double slowness = best > 0 ? cell.seconds / best : 1;
    // The table's speed-up is a mean of ratios, which can differ from the ratio of the two times.
    if (is_default && entry && entry->speedup) slowness = entry->speedup->value;
    Json& row = parts["cells"].emplace_back(row_of(place, cell, is_default, slowness));
    row["panel_number"] = std::distance(panels.begin(), panels.find(panel));
  }
  for (const Tick& tick : rows) parts["rows"].push_back(tick.label);
  for (const Tick& tick : columns) parts["columns"].push_back(tick.label);
  return Chart{.title = printable(roles.grid_title),
               .caption = caption,
               .spec = spec_from(heat_map_spec, parts),
               .key = "★ the winner; dashes, the default; ~ a rougher time; ! other configs there failed"};
}

}  // namespace teamtune::plots
