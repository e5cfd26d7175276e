#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "charts.hpp"
#include "groups.hpp"
#include "journal/roles.hpp"
#include "measure/verdict.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune::plots {
namespace {

constexpr std::size_t max_sizes = 60;

// Problems that differ only in their size axis, in order of size.
struct Curve {
  std::string label;
  std::vector<const Result*> points;

  const Roles& roles() const { return points.front()->roles; }
};

double bytes_of(const Result& result) { return result.record->id.problem.number_or(result.roles.size_axis, 0); }

// The size, and any other number that has one value at each size, such as a window that shrinks as messages grow.
std::set<std::string> axes_that_follow_size(const std::vector<const Result*>& points) {
  std::map<std::pair<std::string, double>, Value> value_at;
  std::set<std::string> following;
  std::set<std::string> independent;
  for (const Result* point : points) {
    independent.insert(point->roles.world_axis);
    for (const auto& [axis, value] : point->record->id.problem) {
      const bool agrees = value_at.try_emplace({axis, bytes_of(*point)}, value).first->second == value;
      (agrees && value.is_number() ? following : independent).insert(axis);
    }
  }
  std::erase_if(following, [&](const std::string& axis) { return independent.contains(axis); });
  return following;
}

double bytes_moved(const Result& result) {
  return result.record->work.bytes > 0 ? result.record->work.bytes : bytes_of(result);
}

// A row for each size and variant, with what `estimate` gives for its finalist as "value", "low" and "high".
// `describe` puts that into its tip.
template <class Estimate, class Describe>
Json curve_rows(const Curve& curve, const Estimate& estimate, const Describe& describe) {
  Json rows = Json::array();
  for (const Result* result : thinned(curve.points, max_sizes)) {
    const Confirmation& finalists = result->record->confirmation;
    const FinalistTimes finalist_times(finalists);
    for (const Timed* timed : best_per_group(*result)) {
      const std::optional<Ratio> value =
          estimate(*result, finalist_times, finalist_index(finalists, timed->config).value());
      if (!value || !std::isfinite(value->high)) continue;
      Json tip{{"problem", result->label},
               {"config", printable(timed->config.text())},
               {"time", format_time(timed->seconds)}};
      tip.update(describe(*result, *timed, *value));
      rows.push_back({{"bytes", bytes_of(*result)},
                      {"group", group_of(timed->config, curve.roles())},
                      {"value", value->value},
                      {"low", value->low},
                      {"high", value->high},
                      {"tip", tip}});
    }
  }
  return rows;
}

// As in " Left out: a and b (wrong at 8 B and 16 B)." A curve would otherwise just lack those points.
std::string left_out(const Curve& curve) {
  std::map<std::pair<std::string, Status>, std::vector<std::string>> sizes;
  for (const Result* point : curve.points) {
    std::map<std::string, Status> worst;
    for (const Measurement& measurement : point->record->measurements()) {
      Status& status = worst.try_emplace(group_of(measurement.config, point->roles), measurement.status).first->second;
      status = std::max(status, measurement.status);
    }
    for (const Timed* timed : best_per_group(*point)) worst.erase(group_of(timed->config, point->roles));
    for (const auto& [group, status] : worst) {
      if (status != Status::ok) sizes[{group, status}].push_back(exact_size(bytes_of(*point)));
    }
  }
  std::map<std::string, std::vector<std::string>> groups_by_fate;
  for (const auto& [key, where] : sizes) {
    const std::string at = where.size() == curve.points.size() ? "every size" : in_a_list(where, "and", 4);
    groups_by_fate[fmt::format("{} at {}", to_string(key.second), at)].push_back(key.first);
  }
  std::vector<std::string> parts;
  parts.reserve(groups_by_fate.size());
  for (const auto& [fate, groups] : groups_by_fate) parts.push_back(fmt::format("{} ({})", in_a_list(groups), fate));
  return parts.empty() ? "" : fmt::format(" Left out: {}.", fmt::join(parts, "; "));
}

// Where the leader is no longer the winner nor tied with it.
Json crossovers_of(const Curve& curve) {
  Json rows = Json::array();
  std::string leader = group_of(curve.points.front()->entry->best.config, curve.roles());
  for (std::size_t i = 1; i < curve.points.size(); ++i) {
    const Entry& entry = *curve.points[i]->entry;
    const auto is_leader = [&](const Timed& timed) { return group_of(timed.config, curve.roles()) == leader; };
    if (is_leader(entry.best) || std::ranges::any_of(entry.ties, is_leader)) continue;
    leader = group_of(entry.best.config, curve.roles());
    rows.push_back({{"bytes", std::sqrt(bytes_of(*curve.points[i - 1]) * bytes_of(*curve.points[i]))},
                    {"tip", fmt::format("{} from {}", leader, format_bytes(bytes_of(*curve.points[i])))}});
  }
  return thinned(rows.get<std::vector<Json>>(), max_sizes);
}

// As in "blocking from 8 B to 4 KiB; persistent_wait at 64 KiB".
std::string winners_in_words(const Curve& curve) {
  constexpr std::size_t max_ranges = 8;
  const auto winner = [&](const Result* point) {
    const Settings& best = point->entry->best.config;
    const std::string subgroup = printable(best.text_or(point->roles.subgroup_axis, ""));
    return group_of(best, curve.roles()) + (subgroup.empty() ? "" : " with " + subgroup);
  };
  std::vector<std::string> ranges;
  for (auto first = curve.points.begin(); first != curve.points.end();) {
    const auto end =
        std::find_if(first, curve.points.end(), [&](const Result* point) { return winner(point) != winner(*first); });
    const std::string from = exact_size(bytes_of(**first));
    ranges.push_back(end - first == 1
                         ? fmt::format("{} at {}", winner(*first), from)
                         : fmt::format("{} from {} to {}", winner(*first), from, exact_size(bytes_of(**(end - 1)))));
    first = end;
  }
  return ranges.size() > max_ranges ? "it changes often" : fmt::to_string(fmt::join(ranges, "; "));
}

constexpr std::string_view curve_spec = R"json({
  "width": "$width", "height": 250,
  "layer": [
    {"data": {"values": "$crossovers"}, "mark": {"type": "rule", "strokeDash": [4, 4], "opacity": 0.6},
     "encoding": {"x": "$x", "tooltip": {"field": "tip"}}},
    {"data": {"values": "$rows"}, "encoding": {"x": "$x", "color": "$color", "tooltip": {"field": "tip"}},
     "layer": [
       {"mark": {"type": "area", "opacity": 0.2}, "encoding": {"y": "$low", "y2": {"field": "high"}}},
       {"mark": {"type": "line", "strokeWidth": 1.5}, "encoding": {"y": "$y"}},
       {"mark": {"type": "point", "size": 40}, "encoding": {"y": "$y", "shape": "$shape"}}]}]
})json";

Json curve_panel(const Curve& curve, const Json& rows, const char* title, Unit unit, int width) {
  Json parts = group_encodings(rows, curve.roles());
  parts.update({{"rows", rows},
                {"width", width},
                {"crossovers", crossovers_of(curve)},
                {"x", quantity(rows, "bytes", "Message size (bytes)", Unit::bytes)},
                {"y", quantity(rows, "value", title, unit)}});
  parts["low"] = parts.at("y");
  parts["low"]["field"] = "low";
  return spec_from(curve_spec, parts);
}

std::string titled(const char* title, const Curve& curve) {
  return curve.label.empty() ? title : title + (", " + curve.label);
}

constexpr std::string_view break_even_spec = R"json({
  "data": {"values": "$rows"}, "width": {"step": 62}, "height": {"step": 23},
  "encoding": {"x": "$x", "y": "$y", "tooltip": {"field": "tip"}},
  "layer": [
    {"mark": {"type": "rect", "cornerRadius": 3, "fill": {"expr": "{never: '#88888826', undecided: '#F0E442'}[datum.paid_after] || '#56B4E9'"}}},
    {"mark": {"type": "text", "color": {"expr": "datum.paid_after == 'never' ? '#888' : 'black'"}},
     "encoding": {"text": {"field": "paid_after"}}}]
})json";

// Those with two sizes or more.
std::vector<Curve> curves_of(const Series& series) {
  const auto points = those_where(series.latest, [](const Result& result) {
    return result.entry && !result.entry->variants.empty() && bytes_of(result) > 0;
  });
  const std::set<std::string> dependent = axes_that_follow_size(points);
  const auto others = [&](const Result* point) {
    Settings problem = point->record->id.problem;
    for (const std::string& axis : dependent) problem.erase(axis);
    return problem;
  };
  std::vector<Curve> curves;
  for (auto& group : grouped(points, [&](const Result* point) { return others(point).key(); })) {
    const std::string label = problem_label(others(group.front()), group.front()->roles);
    std::ranges::sort(group, {}, [](const Result* point) { return bytes_of(*point); });
    if (group.size() > 1) curves.push_back({.label = label, .points = group});
  }
  return curves;
}

MaybeChart latency_and_bandwidth(const Curve& curve) {
  const auto time_of = [](const Result&, const FinalistTimes& finalist_times, std::size_t finalist) {
    return std::optional(finalist_times.time(finalist));
  };
  const auto rate_of = [](const Result& result, const FinalistTimes& finalist_times, std::size_t finalist) {
    const double bytes = bytes_moved(result);
    const Ratio time = finalist_times.time(finalist);
    return std::optional(Ratio{.value = bytes / time.value, .low = bytes / time.high, .high = bytes / time.low});
  };
  const auto with_rate = [](const Result& result, const Timed& timed, const Ratio&) {
    return Json{{"bandwidth", format_giga(bytes_moved(result) / timed.seconds) + " GB/s"}};
  };
  const Json times = curve_rows(curve, time_of, with_rate);
  const Json rates = curve_rows(curve, rate_of, with_rate);
  if (times.empty()) return std::nullopt;
  return Chart{.title = titled("Latency and bandwidth", curve),
               .caption = fmt::format("Bands are 95% intervals, and a dashed line is where the leader is really "
                                      "overtaken. The winner, with ties going to the default: {}.{}{}",
                                      winners_in_words(curve), left_out(curve),
                                      shown_of(max_sizes, curve.points.size(), "sizes")),
               .spec = {{"hconcat",
                         {curve_panel(curve, times, "Time per operation (s)", Unit::seconds, 370),
                          curve_panel(curve, rates, "Bandwidth (bytes/s)", Unit::bytes_per_second, 370)}}}};
}

MaybeChart gain_over_default(const Curve& curve) {
  const auto gain = [](const Result& result, const FinalistTimes& finalist_times, std::size_t finalist) {
    const auto baseline = finalist_index(result.record->confirmation, result.record->default_config);
    if (baseline == finalist) return std::optional(finalist_times.gain(finalist, finalist));
    return baseline ? std::optional(finalist_times.speedup(finalist, *baseline).interval()) : std::nullopt;
  };
  const Json rows = curve_rows(curve, gain, [](const Result&, const Timed&, const Ratio& value) {
    return Json{{"speed-up", format_factor(value.value)}, {"95% interval", format_factors(value)}};
  });
  if (rows.empty()) return std::nullopt;
  return Chart{.title = titled("Speed-up over the default", curve),
               .caption = "Above 1×, a variant's fastest config is faster than the default. Bands are 95% intervals." +
                          left_out(curve),
               .spec = curve_panel(curve, rows, "Speed-up (factor)", Unit::factor, 370)};
}

MaybeChart break_even_by_size(const Curve& curve) {
  constexpr std::size_t max_columns = 16;
  Json rows = Json::array();
  for (const Result* result : thinned(curve.points, max_columns)) {
    for (const Timed* timed : best_per_group(*result)) {
      if (!timed->break_even) continue;
      rows.push_back({{"size", exact_size(bytes_of(*result))},
                      {"group", group_of(timed->config, curve.roles())},
                      {"paid_after", format_repeats(*timed)},
                      {"tip",
                       {{"problem", result->label},
                        {"config", printable(timed->config.text())},
                        {"repeats to break even", format_repeats(*timed)},
                        {"set-up", format_time(timed->facts.number_or(setup_fact, 0))},
                        {"one operation", format_time(timed->seconds)}}}});
    }
  }
  if (rows.empty()) return std::nullopt;
  Json parts{{"rows", rows}, {"x", category(rows, "size", "Message size (bytes)")}, {"y", category(rows, "group")}};
  parts["x"]["axis"]["labelAngle"] = 0;
  for (const char* side : {"x", "y"}) parts[side]["scale"]["paddingInner"] = 0.08;
  return Chart{
      .title = titled("Break-even, in repeats", curve),
      .caption = "Repeats after which a variant has paid for its set-up, against the fastest variant that has none." +
                 left_out(curve) + shown_of(max_columns, curve.points.size(), "sizes"),
      .spec = spec_from(break_even_spec, parts)};
}

}  // namespace

std::vector<Chart> curve_charts(const Series& series) {
  constexpr std::size_t max_curves = 8;
  const std::vector<Curve> curves = curves_of(series);
  std::vector<Chart> charts;
  for (const Curve& curve : thinned(curves, max_curves)) {
    for (const auto draw : {latency_and_bandwidth, gain_over_default, break_even_by_size}) {
      if (MaybeChart chart = draw(curve)) charts.push_back(std::move(*chart));
    }
  }
  if (!charts.empty()) charts.front().caption += shown_of(max_curves, curves.size(), "sets of curves");
  return charts;
}

}  // namespace teamtune::plots
