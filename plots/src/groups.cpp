#include "groups.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include "support/escape.hpp"

namespace teamtune::plots {
namespace {

constexpr std::array group_shapes{"circle",        "square",         "diamond", "triangle-up",
                                  "triangle-down", "triangle-right", "cross",   "triangle-left"};

}  // namespace

std::string group_of(const Settings& config, const Roles& roles) {
  return printable(config.text_or(roles.group_axis, "?"));
}

std::size_t group_number(std::string_view name, const Roles& roles) {
  return std::ranges::find(roles.group_order, name) - roles.group_order.begin();
}

std::vector<const Timed*> best_per_group(const Result& result) {
  std::map<std::pair<std::size_t, std::string>, const Timed*> best;
  for (const Timed& timed : result.entry->variants) {
    const std::string name = group_of(timed.config, result.roles);
    const Timed*& known = best[{group_number(name, result.roles), name}];
    if (timed.seconds > 0 && (known == nullptr || timed.seconds < known->seconds)) known = &timed;
  }
  std::vector<const Timed*> leaders;
  for (const auto& [key, timed] : best) {
    if (timed != nullptr) leaders.push_back(timed);
  }
  return leaders;
}

Json group_encodings(const Json& rows, const Roles& roles) {
  const auto number = [&](const std::string& name) { return group_number(name, roles); };
  std::vector<std::string> names = distinct(rows, "group");
  std::ranges::stable_sort(names, {}, number);
  const Json encoding{
      {"field", "group"}, {"type", "nominal"}, {"title", printable(roles.group_axis)}, {"scale", {{"domain", names}}}};
  Json encodings{{"color", encoding}, {"shape", encoding}};
  for (const std::string& name : names) {
    // The default's group is first, and gets the last colour, which is grey.
    encodings["color"]["scale"]["range"].push_back(safe_colour(number(name) + group_shapes.size() - 1));
    encodings["shape"]["scale"]["range"].push_back(group_shapes.at(number(name) % group_shapes.size()));
  }
  return encodings;
}

std::string format_repeats(const Timed& variant) {
  if (variant.break_even_is_undecided) return "undecided";
  const double repeats = variant.break_even.value_or(HUGE_VAL);
  return std::isinf(repeats) ? "never" : fmt::format("{:.0f}", repeats);
}

}  // namespace teamtune::plots
