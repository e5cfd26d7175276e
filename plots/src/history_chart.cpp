#include "history_chart.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "support/escape.hpp"

namespace teamtune::plots {
namespace {

constexpr std::string_view commit_times_spec = R"json({
  "width": 640, "height": 200, "usermeta": {"may_narrow": true},
  "encoding": {"x": {"field": "at", "type": "quantitative", "title": "Commit, from the oldest",
                     "scale": {"domain": "$commits", "nice": false}, "axis": {"format": "d", "tickMinStep": 1, "grid": false}}},
  "layer": [
    {"data": {"values": "$times"}, "mark": {"type": "point", "size": "$size", "opacity": 0.6},
     "encoding": {"y": "$y", "color": "$colour", "tooltip": {"field": "tip"}}},
    {"data": {"values": "$levels"}, "mark": {"type": "line", "strokeWidth": 1.5},
     "encoding": {"y": "$y", "color": "$colour"}},
    {"data": {"values": "$steps"}, "mark": {"type": "rule", "strokeWidth": 2, "strokeDash": [4, 3], "opacity": 0.7},
     "encoding": {"tooltip": {"field": "tip"}}}]
})json";

// More digits would only make the page larger.
double rounded(double seconds) { return std::stod(fmt::format("{:.4g}", seconds)); }

std::set<std::size_t> shown_positions(const Track& track, std::size_t most) {
  std::vector<std::size_t> all(track.times.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<std::size_t> some = thinned(all, std::max<std::size_t>(2, most));
  std::set<std::size_t> shown(some.begin(), some.end());
  for (const Change& change : track.course.changes) shown.insert({change.first - 1, change.first, change.bad});
  for (const Change& change : track.course.unconfirmed) shown.insert(change.first);
  return shown;
}

// Those where the line bends.
void add_levels(const Track& track, std::size_t number, Json& rows) {
  const std::vector<double>& levels = track.course.levels;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (i > 0 && i + 1 < levels.size() &&
        std::abs(std::log(levels[i - 1] * levels[i + 1] / (levels[i] * levels[i]))) < 1e-9)
      continue;
    rows.push_back({{"at", track.times[i].commit + 1}, {"seconds", rounded(levels[i])}, {"on", number}});
  }
}

}  // namespace

Chart history_chart(const Timeline& timeline, const BenchmarkHistory& history, std::size_t most_points) {
  std::size_t all_points = 0;
  for (const Track* track : history.tracks) all_points += track->times.size();
  Json times = Json::array();
  Json levels = Json::array();
  Json colours = Json::array();
  Json numbers = Json::array();
  for (const Track* track : history.tracks) {
    const std::size_t number = track->set_up + 1;
    numbers.push_back(number);
    colours.push_back(safe_colour(colours.size()));
    add_levels(*track, number, levels);
    for (const std::size_t position : shown_positions(*track, most_points * track->times.size() / all_points)) {
      const CommitTime& time = track->times[position];
      Json tip{{"commit", printable(timeline.short_name(time.commit))}, {"time", format_time(time.seconds)}};
      if (history.tracks.size() > 1) tip["set-up"] = number;
      times.push_back({{"at", time.commit + 1}, {"seconds", rounded(time.seconds)}, {"on", number}, {"tip", tip}});
    }
  }
  Json steps = Json::array();
  for (const TrackChange* found : history.changes) {
    if (found->change.is_drift) continue;
    steps.push_back({{"at", static_cast<double>(found->commit) + 0.5},
                     {"tip",
                      {{"commit", printable(timeline.short_name(found->commit))},
                       {"step", format_factor(found->change.ratio.value)}}}});
  }
  Json colour{
      {"field", "on"}, {"type", "nominal"}, {"title", "Set-up"}, {"scale", {{"domain", numbers}, {"range", colours}}}};
  colour["legend"] = history.tracks.size() > 1 ? Json{{"orient", "bottom"}} : Json();
  return {.title = history.machine_name.empty() ? history.name : history.name + " on " + history.machine_name,
          .caption = "A dot is a commit, the line the fitted level, and a dashed line a step." +
                     shown_of(times.size(), all_points, "times"),
          .spec = spec_from(commit_times_spec, {{"commits", {0.5, static_cast<double>(timeline.commits.size()) + 0.5}},
                                                {"times", times},
                                                {"levels", levels},
                                                {"steps", steps},
                                                {"size", times.size() > 100 ? 14 : 40},
                                                {"y", quantity(times, "seconds", "Time", Unit::seconds)},
                                                {"colour", colour}}),
          .subject = {"History", ""}};
}

}  // namespace teamtune::plots
