#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <teamtune/axis.hpp>
#include <teamtune/errors.hpp>

#include "support/text.hpp"

namespace teamtune {
namespace {

[[noreturn]] void refuse(const Axis& axis, std::string_view why) {
  throw InputError(fmt::format("axis {}: {}", axis.name, why));
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size() && text[i + 1] == separator) {
      parts.back() += text[++i];
    } else if (text[i] == separator) {
      parts.emplace_back();
    } else {
      parts.back() += text[i];
    }
  }
  return parts;
}

Value checked_number(const Axis& axis, std::optional<double> number, std::string_view text) {
  if (axis.kind == AxisKind::number) {
    if (!number || *number <= 0) refuse(axis, fmt::format("'{}' is not a number above 0", text));
    return *number;
  }
  const int least = axis.kind == AxisKind::count ? 0 : 1;
  if (number && *number > 0x1p53) refuse(axis, fmt::format("'{}' is too large", text));
  if (!number || *number < least || !Value(*number).is_integer()) {
    refuse(axis, fmt::format("'{}' is not {}a whole number from {} up", text,
                             axis.kind == AxisKind::size_or_auto ? "auto or " : "", least));
  }
  return *number;
}

// Removes the binary dust from sums and products of decimals, so that 1:2:0.1 holds 1.2 itself.
double tidy(double number) {
  return Value(number).is_integer() ? number : parse_number(fmt::format("{:.14g}", number)).value_or(number);
}

std::vector<Value> expand_range(const Axis& axis, std::string_view text) {
  const auto parts = split_list(text, ':');
  const std::string_view step_text = parts.size() > 2 ? trim(parts[2]) : "1";
  if (step_text == "auto") refuse(axis, "only a size of a workload's problem takes a range that ends in auto");
  const bool multiplies = step_text.starts_with('x');
  const auto step = parse_number(step_text.substr(multiplies || step_text.starts_with('+') ? 1 : 0));
  const double first = checked_number(axis, parse_number(parts[0]), parts[0]).number();
  const double last = checked_number(axis, parse_number(parts[1]), parts[1]).number();
  if (parts.size() > 3 || !step || *step <= (multiplies ? 1 : 0) || first > last) {
    refuse(axis, fmt::format("'{}' is not a rising range such as 1:8, 16:64:16 or 64:4096:x2", text));
  }

  // No multiple of 0 rises, so such a range goes on from 1.
  std::vector<Value> values(multiplies && first == 0 ? 1 : 0, Value(0));
  const double base = first == 0 ? 1 : first;
  for (int i = 0; values.size() <= max_axis_values; ++i) {
    const double number = tidy(multiplies ? base * std::pow(*step, i) : first + (*step * i));
    if (number > last) break;
    const double value = multiplies && axis.kind != AxisKind::number ? std::round(number) : number;
    values.push_back(checked_number(axis, value, Value(value).text()));
  }
  if (values.size() > max_axis_values) refuse(axis, fmt::format("more than the limit of {} values", max_axis_values));
  return values;
}

Value checked_choice(const Axis& axis, const std::string& text) {
  const std::vector<Value>& choices = axis.choices.empty() ? axis.values : axis.choices;
  std::vector<std::string> known;
  for (const Value& value : choices) {
    if (value.is_number() ? parse_number(text) == value.number() : value.text() == text) return value;
    known.push_back(value.text());
  }
  const bool numeric = !choices.empty() && choices.front().is_number();
  refuse(axis, fmt::format("unknown value '{}'; {}", text,
                           numeric ? fmt::format("choose from {}", fmt::join(known, ", ")) : suggest(text, known)));
}

std::vector<Value> parse_item(const Axis& axis, const std::string& text) {
  if (text.empty()) refuse(axis, "a value is empty");
  if (axis.kind == AxisKind::text) return {text};
  if (axis.kind == AxisKind::choice) return {checked_choice(axis, text)};
  if (axis.kind == AxisKind::size_or_auto && (text == "auto" || text == "AUTO")) return {"auto"};
  if (text.find(':') != std::string::npos) return expand_range(axis, text);
  return {checked_number(axis, parse_number(text), text)};
}

}  // namespace

std::vector<Value> parse_axis_values(const Axis& axis, std::string_view list) {
  std::vector<Value> values;
  std::set<Value> seen;
  for (const std::string& item : split_list(list, ',')) {
    for (Value& value : parse_item(axis, std::string(trim(item)))) {
      if (seen.insert(value).second) values.push_back(std::move(value));
    }
    if (values.size() > max_axis_values) refuse(axis, fmt::format("more than the limit of {} values", max_axis_values));
  }
  return values;
}

double count_combinations(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

std::vector<Settings> combinations(const std::vector<Axis>& axes) {
  std::vector<Settings> product(1);
  for (const Axis& axis : axes) {
    std::vector<Settings> wider;
    wider.reserve(product.size() * axis.values.size());
    for (const Settings& settings : product) {
      for (const Value& value : axis.values) wider.emplace_back(settings).set(axis.name, value);
    }
    product = std::move(wider);
  }
  return product;
}

const Axis* find_axis(const std::vector<Axis>& axes, std::string_view name) {
  const auto axis = std::ranges::find(axes, name, &Axis::name);
  return axis == axes.end() ? nullptr : &*axis;
}

}  // namespace teamtune
