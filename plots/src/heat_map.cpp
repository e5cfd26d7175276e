#include "heat_map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>
#include <set>
#include <teamtune/escape.hpp>
#include <teamtune/team_shape.hpp>
#include <teamtune/text.hpp>

namespace teamtune::plots {
namespace {

constexpr std::size_t max_team_sizes = 40;
constexpr std::size_t max_vector_lengths = 12;

constexpr std::string_view heat_map_spec = R"json({
  "data": {"values": "$rows"},
  "facet": {"column": {"field": "scratch", "type": "nominal", "title": null, "sort": {"field": "level", "op": "min"}}},
  "spacing": 14,
  "spec": {
    "width": {"step": "$cell_width"}, "height": {"step": 23},
    "encoding": {
      "x": {"field": "vector_length", "type": "nominal", "title": "Vector length (lanes)",
            "scale": {"domain": "$lengths", "paddingInner": 0.05}, "axis": {"labelAngle": 0}},
      "y": {"field": "team_size", "type": "nominal", "title": "Team size (threads)",
            "scale": {"domain": "$sizes", "paddingInner": 0.1}},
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

// Scratch level, team size and vector length; AUTO is zero.
using Place = std::array<int, 3>;

struct Cell {
  /// The fastest; or with none that is correct, one that failed; or one that was skipped.
  const Measurement* shown = nullptr;
  double seconds = HUGE_VAL;
  std::map<Status, int> counts;
};

Place place_of(const Settings& config) {
  const TeamShape shape = shape_of(config);
  return {shape.scratch_level, shape.team_size, shape.vector_length};
}

std::string size_word(int size) { return size == TeamShape::automatic ? "AUTO" : std::to_string(size); }

std::map<Place, Cell> cells_of(const ProblemRecord& record) {
  std::map<Place, Cell> cells;
  for (const Measurement& measurement : record.measurements()) {
    Cell& cell = cells[place_of(measurement.config)];
    ++cell.counts[measurement.status];
    const double seconds = measurement.status == Status::ok ? typical(measurement.seconds) : HUGE_VAL;
    if (cell.shown == nullptr || seconds < cell.seconds ||
        (cell.shown->status == Status::skipped && measurement.status != Status::skipped)) {
      cell.shown = &measurement;
      cell.seconds = seconds;
    }
  }
  return cells;
}

// The sizes to draw along one side, always with those of the marked cells.
std::set<int> sizes_along(std::size_t side, const std::map<Place, Cell>& cells, const std::array<Place, 2>& marked,
                          std::size_t limit, std::string& caption) {
  std::set<int> all;
  for (const auto& [place, cell] : cells) all.insert(place.at(side));
  const auto spread = thinned(std::vector(all.begin(), all.end()), limit);
  std::set<int> kept(spread.begin(), spread.end());
  for (const Place& place : marked) {
    if (all.contains(place.at(side))) kept.insert(place.at(side));
  }
  caption += shown_of(kept.size(), all.size(), side == 1 ? "team sizes" : "vector lengths");
  return kept;
}

Json tip_of(const Cell& cell) {
  const Measurement& shown = *cell.shown;
  Json tip{{"shown", printable(shown.config.text())}};
  if (shown.status == Status::ok) {
    tip["time"] = format_time(cell.seconds);
    tip["ran as"] = fmt::format("{} threads × {} lanes", shown.facts.text_or("resolved_team_size", "?"),
                                shown.facts.text_or("resolved_vector_length", "?"));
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
  const auto [level, team_size, vector_length] = place;
  const Status status = cell.shown->status;
  Json row{{"scratch", level == TeamShape::no_scratch ? "No scratch" : fmt::format("Level {} scratch", level)},
           {"level", level},
           {"team_size", size_word(team_size)},
           {"vector_length", size_word(vector_length)},
           {"status", to_string(status)},
           {"label", to_string(status)},
           {"ink", status == Status::skipped ? "#888" : "black"},
           {"is_winner", is_winner},
           {"tip", tip_of(cell)}};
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
  const auto cells = cells_of(record);
  if (record.default_config.find("team_size") == nullptr || cells.size() < 2) return std::nullopt;

  std::string caption =
      "Each cell is its fastest config over the other axes, by first-pass time. ★ has the winner; ! says that other "
      "configs there failed, and a blank cell was not tried. The dashed cell has the default";
  const auto& entry = result.entry;
  caption += entry && entry->speedup
                 ? fmt::format(", which itself takes {} the winner's time.", format_factor(entry->speedup->value))
                 : ".";
  const Place usual = place_of(record.default_config);
  const Place winner = result.entry ? place_of(result.entry->best.config) : Place{-2, -1, -1};
  const auto sizes = sizes_along(1, cells, {usual, winner}, max_team_sizes, caption);
  const auto lengths = sizes_along(2, cells, {usual, winner}, max_vector_lengths, caption);
  const double fastest =
      std::ranges::min_element(cells, {}, [](const auto& item) { return item.second.seconds; })->second.seconds;

  // A panel is at least as wide as its axis title.
  Json parts{{"rows", Json::array()}, {"cell_width", std::max<std::size_t>(50, 126 / lengths.size())}};
  for (const auto& [place, cell] : cells) {
    if (!sizes.contains(place[1]) || !lengths.contains(place[2])) continue;
    Json& row = parts["rows"].emplace_back(row_of(place, cell, fastest, place == winner));
    row["is_default"] = place == usual;
    if (place == winner) row["tip"]["the winner"] = printable(entry->best.config.text());
    if (place == usual) row["tip"]["the default"] = printable(record.default_config.text());
  }
  for (const int size : sizes) parts["sizes"].push_back(size_word(size));
  for (const int length : lengths) parts["lengths"].push_back(size_word(length));
  return Chart{.title = "Team size and vector length", .caption = caption, .spec = spec_from(heat_map_spec, parts)};
}

}  // namespace teamtune::plots
