#include "search/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "measure/borrowing.hpp"

namespace teamtune {

std::optional<double> problem_distance(const Settings& a, const Settings& b) {
  if (a.size() != b.size()) return std::nullopt;
  double squares = 0;
  for (const auto& [name, value] : a) {
    const Value* other = b.find(name);
    if (other != nullptr && *other == value) continue;
    if (other == nullptr || !other->is_number() || !value.is_number()) return std::nullopt;
    // Zero counts as a half, which puts it one step below 1.
    const auto scale = [](double size) { return std::log2(size > 0 ? size : 0.5); };
    squares += std::pow(scale(value.number()) - scale(other->number()), 2);
  }
  return std::sqrt(squares);
}

std::vector<Settings> neighbours_winners(const Journal& journal, const ProblemId& id) {
  std::vector<std::pair<double, const ProblemRecord*>> others;
  for (const ProblemRecord& record : journal.problems()) {
    if (record.confirmation.empty() || record.id.workload != id.workload || record.id.machine != id.machine ||
        record.id.problem == id.problem)
      continue;
    others.emplace_back(problem_distance(id.problem, record.id.problem).value_or(std::numeric_limits<double>::max()),
                        &record);
  }
  std::ranges::stable_sort(others, {}, [](const auto& other) { return other.first; });
  others.resize(std::min<std::size_t>(others.size(), 3));
  std::vector<Settings> winners;
  winners.reserve(others.size());
  for (const auto& [distance, record] : others) winners.push_back(winner_of(*record).config);
  return winners;
}

}  // namespace teamtune
