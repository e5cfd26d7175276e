#include "chart.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune::plots {
namespace {

// Text takes the page's colour, so one spec suits a light page and a dark one.
constexpr std::string_view house_style = R"json({
  "background": "transparent", "font": "system-ui, Helvetica, Arial, sans-serif", "aria": false,
  "view": {"stroke": null, "continuousWidth": 340, "continuousHeight": 220},
  "title": {"anchor": "start", "color": "currentColor", "subtitleColor": "currentColor", "offset": 12},
  "axis": {"labelColor": "currentColor", "titleColor": "currentColor", "labelFontSize": 11, "titleFontSize": 12,
           "titleFontWeight": "normal", "titlePadding": 8, "labelLimit": 380,
           "domainColor": "#888", "tickColor": "#888", "gridColor": "#888", "gridOpacity": 0.22},
  "axisDiscrete": {"domain": false, "ticks": false, "labelPadding": 6},
  "legend": {"labelColor": "currentColor", "titleColor": "currentColor", "labelFontSize": 11, "titleFontSize": 12,
             "titleFontWeight": "normal", "labelLimit": 420, "symbolOpacity": 1},
  "header": {"labelColor": "currentColor", "labelFontSize": 12, "labelPadding": 6},
  "mark": {"color": "#0072B2"}, "point": {"filled": true, "size": 55, "opacity": 1},
  "text": {"color": "currentColor", "fontSize": 11}, "rule": {"color": "currentColor"},
  "range": {"category": "$colours"}
})json";

constexpr std::array safe_colours{"#0072B2", "#E69F00", "#009E73", "#D55E00",
                                  "#56B4E9", "#CC79A7", "#999933", "#8C8C8C"};

void substitute(Json& json, const Json& parts) {
  if (json.is_structured()) {
    for (Json& child : json) substitute(child, parts);
  } else if (json.is_string() && json.get_ref<const std::string&>().starts_with('$')) {
    json = parts.at(json.get<std::string>().substr(1));
  }
}

std::string label_expression(Unit unit) {
  const auto with_prefix = [](const char* symbol) {
    return fmt::format("replace(format(datum.value, '.4~s'), /([a-zA-Zµ]?)$/, ' $1{}')", symbol);
  };
  switch (unit) {
    case Unit::seconds:
      return with_prefix("s");
    case Unit::bytes_per_second:
      return with_prefix("B/s");
    case Unit::bytes:
      return "datum.value >= 1048576 ? format(datum.value / 1048576, '.4~r') + ' MiB' : "
             "datum.value >= 1024 ? format(datum.value / 1024, '.4~r') + ' KiB' : datum.value + ' B'";
    case Unit::factor:
      break;
  }
  return "format(datum.value, '.4~r') + '×'";
}

// Few enough to label them all.
Json log_ticks(double low, double high, Unit unit) {
  const double base = unit == Unit::bytes ? 2 : 10;
  const double span = std::log(high / low) / std::log(base);
  const auto stride = static_cast<int>(std::ceil(span / 7));
  const auto steps = unit == Unit::bytes || span > 2.4 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  Json ticks = Json::array();
  for (auto power = static_cast<int>(std::floor(std::log(low) / std::log(base) / stride)) * stride;
       std::pow(base, power) <= high; power += stride) {
    for (const double step : steps) ticks.push_back(step * std::pow(base, power));
  }
  return ticks;
}

int decimals_for(double factor) {
  if (factor < 9.995) return 2;
  return factor < 99.95 ? 1 : 0;
}

}  // namespace

Json spec_from(std::string_view text, const Json& parts) {
  Json spec = parse_json(text);
  substitute(spec, parts);
  return spec;
}

Json standalone(const Chart& chart) {
  const auto& [name, hardware] = chart.subject;
  Json subtitle = hardware.empty() ? name : name + " on " + hardware;
  if (!chart.key.empty()) subtitle = Json::array({subtitle, chart.key});
  Json spec{{"$schema", "https://vega.github.io/schema/vega-lite/v6.json"},
            {"description", chart.title + ". " + chart.caption},
            {"title", {{"text", chart.title}, {"subtitle", subtitle}}},
            {"config", spec_from(house_style, {{"colours", safe_colours}})}};
  spec.update(chart.spec);
  return spec;
}

std::string file_name(const Chart& chart) {
  constexpr std::size_t max_length = 150;
  std::string name;
  for (const unsigned char letter : (chart.subject.name + ' ' + chart.title).substr(0, max_length)) {
    if (letter < 128 && std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  return name.ends_with('-') ? name.substr(0, name.size() - 1) : name;
}

Json quantity(const Json& rows, const char* field, const std::string& title, Unit unit) {
  double low = unit == Unit::factor ? 1 : HUGE_VAL;
  double high = unit == Unit::factor ? 1 : 0;
  for (const Json& row : rows) {
    for (const char* name : {field, unit == Unit::bytes ? "" : "low", unit == Unit::bytes ? "" : "high"}) {
      if (const double value = row.value(name, 0.0); value > 0 && std::isfinite(value)) {
        low = std::min(low, value);
        high = std::max(high, value);
      }
    }
  }
  if (high < low) low = high = 1;
  const double margin = high == low ? 1.1 : std::max(1.02, std::pow(high / low, 0.04));
  const bool is_log = high / low > 4 || (unit == Unit::bytes && high / low >= 2);
  Json axis{{"labelExpr", label_expression(unit)}, {"labelSeparation", 6}};
  Json scale{{"domain", {low / margin, high * margin}}, {"nice", false}};
  if (is_log) {
    axis["values"] = log_ticks(low / margin, high * margin, unit);
    scale["type"] = "log";
  } else {
    axis["tickCount"] = 4;
    scale["zero"] = false;
  }
  return {{"field", field}, {"type", "quantitative"}, {"title", title}, {"scale", scale}, {"axis", axis}};
}

Json distinct(const Json& rows, const char* field) {
  Json values = Json::array();
  std::set<Json> seen;
  for (const Json& row : rows) {
    if (row.contains(field) && seen.insert(row.at(field)).second) values.push_back(row.at(field));
  }
  return values;
}

Json category(const Json& rows, const char* field, const Json& title) {
  return {{"field", field}, {"type", "nominal"}, {"title", title}, {"scale", {{"domain", distinct(rows, field)}}}};
}

const char* safe_colour(std::size_t index) { return safe_colours.at(index % safe_colours.size()); }

std::string format_time(double seconds) { return with_micro_sign(format_seconds(seconds)); }

std::string with_micro_sign(std::string text) {
  for (std::size_t at = text.find(" us"); at != std::string::npos; at = text.find(" us", at + 1)) {
    const bool is_unit = at > 0 && std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0 &&
                         (at + 3 == text.size() || text[at + 3] == ' ');
    if (is_unit) text.replace(at + 1, 1, "µ");
  }
  return text;
}

std::string format_factor(double factor) { return fmt::format("{:.{}f}×", factor, decimals_for(factor)); }

std::string format_factors(const Ratio& interval) {
  return format_interval(interval.low, interval.high, decimals_for(interval.low), "×");
}

std::string shown_of(std::size_t most, std::size_t all, std::string_view things) {
  return most >= all ? "" : fmt::format(" Shown: {} of {} {}.", most, all, things);
}

}  // namespace teamtune::plots
