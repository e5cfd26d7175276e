#include "profile_runs.hpp"

#include <ranges>

#include "support/escape.hpp"

namespace teamtune::plots {
namespace {

// As many as there are colours.
constexpr std::size_t charted_rows = 8;

// A row's name stands above its bars, in a place of its own.
constexpr std::string_view run_bars_spec = R"json({
  "width": 640, "height": {"step": 13}, "usermeta": {"may_narrow": true},
  "encoding": {"y": {"field": "place", "type": "ordinal", "axis": null}},
  "layer": [
    {"data": {"values": "$bars"}, "mark": {"type": "bar", "height": 11},
     "encoding": {"x": "$x", "color": "$colour", "tooltip": {"field": "tip"}}},
    {"data": {"values": "$names"},
     "mark": {"type": "text", "align": "left", "x": 2, "fontSize": 12, "limit": {"expr": "width"}},
     "encoding": {"text": {"field": "name"}}}]
})json";

constexpr std::string_view scaling_spec = R"json({
  "width": 480, "height": 260, "usermeta": {"may_narrow": true},
  "encoding": {"x": "$x", "y": "$y"},
  "layer": [
    {"data": {"values": "$ideal"}, "mark": {"type": "line", "color": "currentColor", "strokeDash": [4, 3], "strokeWidth": 1}},
    {"data": {"values": "$points"}, "mark": "line", "encoding": {"color": "$colour"}},
    {"data": {"values": "$points"}, "mark": "point", "encoding": {"color": "$colour", "tooltip": {"field": "tip"}}}]
})json";

Json tip_of(const ProfileListing& listing, const ProfileRow& row, std::size_t run) {
  return {{listing.subject, printable(row.name)},
          {"Run", printable(row.cells[run].first)},
          {"Time", row.cells[run].second}};
}

Json colour_by(const Json& rows, const char* field) {
  Json colour = category(rows, field);
  colour["legend"] = {{"orient", "bottom"}, {"direction", "vertical"}, {"labelLimit", 260}};
  return colour;
}

Chart run_bars(const ProfilePage& page, const ProfileListing& listing) {
  Json bars = Json::array();
  Json names = Json::array();
  for (const ProfileRow& row : listing.rows | std::views::take(charted_rows)) {
    names.push_back({{"place", names.size() + bars.size()}, {"name", printable(row.name)}});
    for (std::size_t run = 0; run < page.runs.size(); ++run) {
      bars.push_back({{"place", names.size() + bars.size()},
                      {"run", printable(page.runs[run].name)},
                      {"seconds", row.run_seconds[run]},
                      {"tip", tip_of(listing, row, run)}});
    }
  }
  Json x = quantity(Json::array(), "seconds", "Time", Unit::seconds);
  x["scale"] = {{"zero", true}};
  return {.title = page.runs.size() > 1 ? "What has changed most" : "Where the time goes",
          .caption = "The time of all its launches or calls.",
          .spec = spec_from(run_bars_spec,
                            {{"bars", bars}, {"names", names}, {"x", x}, {"colour", colour_by(bars, "run")}})};
}

// A row that the first run lacks, as MPI calls on one rank, starts at the ideal line where it first has a time.
Chart scaling_lines(const ProfilePage& page, const ProfileListing& listing) {
  const auto ideal_of = [&](const ProfileRun& run) { return page.scales_weakly ? 1 : run.workers; };
  Json ideal = Json::array();
  for (const ProfileRun& run : page.runs) ideal.push_back({{"workers", run.workers}, {"speed", ideal_of(run)}});
  Json points = Json::array();
  for (const ProfileRow& row : listing.rows | std::views::take(charted_rows)) {
    double work = 0;
    for (std::size_t run = 0; run < page.runs.size(); ++run) {
      if (row.run_seconds[run] == 0) continue;
      if (work == 0) work = row.run_seconds[run] * ideal_of(page.runs[run]);
      points.push_back({{"name", printable(row.name)},
                        {"workers", page.runs[run].workers},
                        {"speed", work / row.run_seconds[run]},
                        {"tip", tip_of(listing, row, run)}});
    }
  }
  Json all = points;
  all.insert(all.end(), ideal.begin(), ideal.end());
  Json x = quantity(ideal, "workers", "Ranks times threads, over the first run's", Unit::factor);
  x["axis"]["values"] = distinct(ideal, "workers");
  return {.title = "What scales",
          .caption = "The dashed line is ideal. A row that the first run lacks starts on it.",
          .spec = spec_from(scaling_spec, {{"points", points},
                                           {"ideal", ideal},
                                           {"x", x},
                                           {"y", quantity(all, "speed", "Speed-up", Unit::factor)},
                                           {"colour", colour_by(points, "name")}})};
}

}  // namespace

Chart runs_chart(const ProfilePage& page, const ProfileListing& listing) {
  Chart chart = page.runs.front().workers > 0 ? scaling_lines(page, listing) : run_bars(page, listing);
  chart.caption += shown_of(charted_rows, listing.rows.size(), "rows");
  chart.subject = {listing.title + " of " + page.program, ""};
  return chart;
}

}  // namespace teamtune::plots
