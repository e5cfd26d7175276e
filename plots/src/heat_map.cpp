#include "heat_map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>
#include <set>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>

#include "measure/interference.hpp"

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
       "encoding": {"fill": {"field": "slowness", "type": "quantitative", "title": ["Time over", "the fastest"],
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
       "mark": {"type": "rect", "filled": false, "stroke": "#D55E00", "strokeWidth": 3}},
      {"transform": [{"filter": "datum.is_default"}],
       "mark": {"type": "rect", "filled": false, "stroke": {"expr": "datum.ink"}, "strokeWidth": 2, "strokeDash": [3, 2]}}]}
})json";

// A value along one side. Those that the side has labels for come first.
struct Tick {
  std::ptrdiff_t rank = 0;
  Value value = "";
  std::string label;

  bool operator==(const Tick& other) const { return value == other.value; }
  bool operator<(const Tick& other) const { return rank != other.rank ? rank < other.rank : value < other.value; }
};

// Row, column and panel.
using Place = std::array<Tick, 3>;

struct Cell {
  /// The fastest; or with none that is correct, one that failed; or one that was skipped.
  const Measurement* shown = nullptr;
  double seconds = HUGE_VAL;
  std::map<Status, int> counts;
};

Place place_of(const Settings& config, const Roles& roles) {
  Place place;
  for (std::size_t i = 0; i < std::min(place.size(), roles.grid.size()); ++i) {
    const detail::GridSide& side = roles.grid[i];
    const Value* read = config.find(side.axis);
    const Value value = read != nullptr ? *read : "–";
    const auto rank = std::ranges::find(side.labels, value.text(), &Settings::Item::first) - side.labels.begin();
    place.at(i) = {.rank = rank, .value = value, .label = printable(side.labels.text_or(value.text(), value.text()))};
  }
  return place;
}

std::map<Place, Cell> cells_of(const ProblemRecord& record, const Roles& roles) {
  std::map<Place, Cell> cells;
  for (const Measurement& measurement : record.measurements()) {
    Cell& cell = cells[place_of(measurement.config, roles)];
    ++cell.counts[measurement.status];
    const double seconds = measurement.status == Status::ok ? quiet_time(measurement.seconds) : HUGE_VAL;
    if (cell.shown == nullptr || seconds < cell.seconds ||
        (cell.shown->status == Status::skipped && measurement.status != Status::skipped)) {
      cell.shown = &measurement;
      cell.seconds = seconds;
    }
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

Json tip_of(const Cell& cell) {
  const Measurement& shown = *cell.shown;
  Json tip{{"shown", printable(shown.config.text())}};
  if (shown.status == Status::ok) {
    tip["time"] = format_time(cell.seconds);
    if (const Settings resolved = resolved_values(shown); !resolved.empty()) tip["ran as"] = printable(resolved.text());
  } else {
    tip[to_string(shown.status)] = printable(shown.reason);
  }
  std::vector<std::string> counts;
  counts.reserve(cell.counts.size());
  for (const auto& [status, count] : cell.counts) counts.push_back(fmt::format("{} {}", count, to_string(status)));
  tip["configs here"] = fmt::to_string(fmt::join(counts, ", "));
  return tip;
}

Json row_of(const Place& place, const Cell& cell, double fastest, bool is_winner) {
  const auto& [down, across, panel] = place;
  const Status status = cell.shown->status;
  Json row{{"row", down.label},          {"column", across.label},
           {"panel", panel.label},       {"status", to_string(status)},
           {"label", to_string(status)}, {"ink", status == Status::skipped ? "#888" : "black"},
           {"is_winner", is_winner},     {"tip", tip_of(cell)}};
  if (status != Status::ok) return row;
  const double slowness = fastest > 0 ? cell.seconds / fastest : 1;
  const bool hides_failures = cell.counts.rbegin()->first > Status::skipped;
  row.update({{"seconds", cell.seconds},
              {"slowness", slowness},
              {"label", (is_winner ? "★ " : "") + format_factor(slowness) + (hides_failures ? " !" : "")},
              {"ink", slowness < 2.6 ? "black" : "white"}});
  return row;
}

}  // namespace

MaybeChart heat_map(const Result& result) {
  const ProblemRecord& record = *result.record;
  const Roles& roles = result.roles;
  const auto cells = cells_of(record, roles);
  if (cells.size() < 2) return std::nullopt;

  std::string caption =
      "Each cell is its fastest config over the other axes, by first-pass time. ★ has the winner; ! says that other "
      "configs there failed, and a blank cell was not tried. The dashed cell has the default";
  const auto& entry = result.entry;
  caption += entry && entry->speedup
                 ? fmt::format(", which itself takes {} the winner's time.", format_factor(entry->speedup->value))
                 : ".";
  const Place usual = place_of(record.default_config, roles);
  const auto winner = entry ? std::optional(place_of(entry->best.config, roles)) : std::nullopt;
  const auto along = [&](std::size_t side) {
    return ticks_along(side, cells, {usual, winner.value_or(usual)}, roles, caption);
  };
  const std::set<Tick> rows = along(0);
  const std::set<Tick> columns = along(1);
  const std::set<Tick> panels = along(2);
  const double fastest =
      std::ranges::min_element(cells, {}, [](const auto& item) { return item.second.seconds; })->second.seconds;

  // A panel is at least as wide as its axis title.
  Json parts{{"cells", Json::array()},
             {"cell_width", std::max<std::size_t>(50, 126 / columns.size())},
             {"row_title", printable(roles.grid[0].title)},
             {"column_title", roles.grid.size() > 1 ? printable(roles.grid[1].title) : ""}};
  for (const auto& [place, cell] : cells) {
    const auto& [down, across, panel] = place;
    if (!rows.contains(down) || !columns.contains(across) || !panels.contains(panel)) continue;
    Json& row = parts["cells"].emplace_back(row_of(place, cell, fastest, place == winner));
    row["panel_number"] = std::distance(panels.begin(), panels.find(panel));
    row["is_default"] = place == usual;
    if (place == winner) row["tip"]["the winner"] = printable(entry->best.config.text());
    if (place == usual) row["tip"]["the default"] = printable(record.default_config.text());
  }
  for (const Tick& tick : rows) parts["rows"].push_back(tick.label);
  for (const Tick& tick : columns) parts["columns"].push_back(tick.label);
  return Chart{.title = printable(roles.grid_title), .caption = caption, .spec = spec_from(heat_map_spec, parts)};
}

}  // namespace teamtune::plots
