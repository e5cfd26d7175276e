#include "table/answering.hpp"

#include <array>
#include <cmath>

#include "journal/environment.hpp"
#include "journal/roles.hpp"
#include "search/neighbours.hpp"

namespace teamtune {
namespace {

std::optional<double> distance_on_named_axes(const Settings& asked, const Settings& tuned) {
  Settings named;
  for (const auto& [name, value] : asked) {
    if (const Value* theirs = tuned.find(name)) named.set(name, *theirs);
  }
  return problem_distance(asked, named);
}

}  // namespace

bool is_exact_only(const TableRow& entry) { return entry.facts.find(wrong_at_fact) != nullptr; }

int demerit(const TableRow& entry, const Settings& environment) {
  return (has_other_environment(entry.machine, environment) ? 2 : 0) +
         (entry.machine.text_or("sampling", "full") == "full" ? 0 : 1);
}

std::optional<Answering> answering_entry(std::span<const TableRow> entries, const Settings& problem, const Asker& asker,
                                         const std::set<std::size_t>& refused) {
  std::optional<std::size_t> best;
  std::array<double, 4> least{};
  bool ambiguous = false;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const TableRow& entry = entries[i];
    const auto distance = distance_on_named_axes(problem, entry.problem);
    if (!distance || refused.contains(i) || (*distance > 0 && is_exact_only(entry))) continue;
    const std::array rank{*distance, static_cast<double>(entry.problem.size()),
                          std::abs(entry.machine.number_or("threads", 0) - asker.threads),
                          static_cast<double>(demerit(entry, asker.environment))};
    if (best && rank > least) continue;
    ambiguous = best && rank == least && (ambiguous || entry.problem != entries[*best].problem);
    best = i;
    least = rank;
  }
  if (!best) return std::nullopt;
  return Answering{.index = *best, .match = least[0] == 0 && !ambiguous ? Match::exact : Match::nearest};
}

}  // namespace teamtune
