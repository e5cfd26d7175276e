#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "recorded/recording.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// Neither T4 nor a cache says which way is better.
std::optional<bool> is_better_high(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const auto ends_in = [&](std::initializer_list<std::string_view> ends) {
    return std::ranges::any_of(ends, [&](std::string_view end) { return name.ends_with(end); });
  };
  const std::string_view over = std::string_view(name).substr(0, name.find('/'));
  // A cost for each unit of something, such as J/s.
  if (over.size() < name.size() &&
      (over == "j" || over == "w" || over == "s" || over == "energy" || over == "power" || over == "time"))
    return std::nullopt;
  if (ends_in({"/s", "/w", "/j", "flops", "fitness", "throughput", "bandwidth"})) return true;
  if (name.find('/') == std::string::npos && name.find("per_") == std::string::npos &&
      ends_in({"time", "energy", "power", "cost", "loss", "latency"}))
    return false;
  return std::nullopt;
}

}  // namespace

Objective objective_of(const Json& results) {
  std::set<std::string> names;
  for (std::size_t number = 1; const Json& result : results) {
    const auto own = in_file(fmt::format("result {}", number++),
                             [&] { return field_or(result, "objectives", std::vector<std::string>()); });
    names.insert(own.begin(), own.end());
  }
  if (names.empty()) return {.name = "time"};
  if (names.size() > 1) {
    throw InputError(fmt::format("it has the objectives {}; choose one with --minimize NAME or --maximize NAME",
                                 fmt::join(names, " and ")));
  }
  const std::string& name = *names.begin();
  const auto is_maximized = is_better_high(name);
  if (!is_maximized) {
    throw InputError(fmt::format(
        "it does not say which way its objective is better; give --minimize '{0}' or --maximize '{0}'", name));
  }
  return {.name = name, .is_maximized = *is_maximized};
}

std::vector<std::vector<double>> costs_of(const Recording& recording) {
  std::vector<std::vector<double>> costs;
  if (!recording.scores) {
    std::ranges::transform(recording.measurements, std::back_inserter(costs), &Measurement::seconds);
    return costs;
  }
  // The sampling goes by seconds, so the best score stands for a kernel of ordinary length.
  constexpr double best_seconds = 1e-3;
  const auto cost = [&](double value) { return recording.scores->objective.is_maximized ? 1 / value : value; };
  double least = HUGE_VAL;
  for (const double value : recording.scores->values) least = value > 0 ? std::min(least, cost(value)) : least;
  for (const double value : recording.scores->values)
    costs.push_back(value > 0 ? std::vector{best_seconds * cost(value) / least} : std::vector<double>());
  return costs;
}

}  // namespace teamtune
