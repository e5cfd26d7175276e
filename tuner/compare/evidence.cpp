#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/comparison.hpp"

namespace teamtune {
namespace {

std::string some_of(const std::set<std::string>& values) {
  return values.size() > 3 ? fmt::format("{} different values", values.size())
                           : fmt::format("'{}'", fmt::join(values, "', '"));
}

}  // namespace

void Evidence::add(Side side, const LaunchResults& launch) {
  for (const auto& [fact, value] : launch.machine) machine_facts_[fact].at(side).insert(value.text());
  for (const Observation& observed : launch.observations) {
    if (wanted_(observed.name)) record(side, observed);
  }
  if (!launch.warning.empty()) launch_warnings_.insert(launch.warning);
  ++launches_.at(side);
}

void Evidence::add_command_failure(Side side, const std::string& cause) {
  record(side, {.name = command_row, .cause = cause});
}

void Evidence::record(Side side, const Observation& observed) {
  const auto [position, is_new] = position_by_name_.try_emplace(observed.name, histories_.size());
  if (is_new) histories_.push_back({.name = observed.name, .selector = observed.selector, .subject = observed.subject});
  History& history = histories_[position->second];
  History::OnOneSide& seen = history.sides.at(side);
  history.minor = observed.minor && (is_new || history.minor);
  history.rough = history.rough || observed.rough;
  if (observed.seconds > 0) {
    seen.seconds[launches_.at(side)] = observed.seconds;
    seen.kernel_launches += observed.kernel_launches;
    seen.own_name = observed.own_name;
    seen.details = observed.details;
    history.repetition_variance += observed.repetition_variance;
    return;
  }
  if (seen.failures == 0) seen.cause = observed.skipped ? "skipped: " + observed.cause : observed.cause;
  seen.failures += observed.skipped ? 0 : 1;
}

double Evidence::tests() const {
  const auto count = std::ranges::count_if(histories_, [](const History& history) {
    return history.subject != Subject::wall_behind_figure && !history.sides[baseline_side].seconds.empty() &&
           !history.sides[candidate_side].seconds.empty();
  });
  return std::max(1.0, static_cast<double>(count));
}

std::vector<std::string> Evidence::machine_warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [fact, sides] : machine_facts_) {
    const auto& [before, after] = sides;
    if (fact == command_fact || before.empty() || after.empty() || (before == after && before.size() == 1)) continue;
    warnings.push_back(fmt::format("different machines or set-ups: {} is {} for the baseline and {} for the candidate",
                                   fact, some_of(before), some_of(after)));
  }
  return warnings;
}

}  // namespace teamtune
