#include "search/neighbours.hpp"

#include <algorithm>
#include <limits>

#include "measure/borrowing.hpp"
#include "table/answering.hpp"

namespace teamtune {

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
