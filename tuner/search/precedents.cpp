#include "search/precedents.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace teamtune {
namespace {

constexpr std::size_t most_looked_at = 256;
constexpr std::size_t most_precedents = 16;

// What each difference takes from the log of the likeness.
constexpr double per_doubled_size = 0.3;
constexpr double per_doubled_time = 0.7;
constexpr double per_word = 1;
constexpr double for_another_workload = 1;

bool has_same_axes(const Settings& a, const Settings& b) {
  return a.size() == b.size() &&
         std::ranges::all_of(a, [&](const Settings::Item& item) { return b.find(item.first) != nullptr; });
}

// Sizes count by their doublings. Another word, such as another layout, makes it nearly another kernel.
double distance_between(const Settings& own, const Settings& other) {
  double doublings = 0;
  double words = 0;
  for (const auto& [name, value] : own) {
    const Value* theirs = other.find(name);
    if (theirs != nullptr && value.is_number() && theirs->is_number()) {
      doublings += std::abs(std::log2(std::max(0.5, value.number()) / std::max(0.5, theirs->number())));
    } else if (theirs == nullptr || *theirs != value) {
      ++words;
    }
  }
  return (per_doubled_size * doublings) + (per_word * words);
}

// Two kernels of one size whose defaults take as long are likely to be held back by the same thing.
double distance_of_defaults(const ProblemRecord& own, const ProblemRecord& other) {
  const Measurement* ours = own.find(own.default_config);
  const auto theirs = std::ranges::find(other.confirmation, other.default_config, &Measurement::config);
  if (ours == nullptr || ours->status != Status::ok || theirs == other.confirmation.end()) return 0;
  const auto least = [](const Measurement& times) { return std::max(1e-9, std::ranges::min(times.seconds)); };
  return per_doubled_time * std::abs(std::log2(least(*ours) / least(*theirs)));
}

}  // namespace

std::vector<Precedent> precedents_for(const ProblemRecord& own, const std::deque<ProblemRecord>& problems) {
  std::vector<Precedent> precedents;
  for (const ProblemRecord& other : problems | std::views::reverse | std::views::take(most_looked_at)) {
    if (&other == &own || other.confirmation.empty() || other.id.machine != own.id.machine) continue;
    const bool is_same_workload = other.id.workload == own.id.workload;
    const bool is_same_kind = own.roles && other.roles && own.roles->kind == other.roles->kind;
    if (!is_same_workload && !(is_same_kind && has_same_axes(own.default_config, other.default_config))) continue;
    const double distance = distance_between(own.id.problem, other.id.problem) +
                            (is_same_workload ? 0 : for_another_workload + distance_of_defaults(own, other));
    precedents.push_back({.record = &other, .likeness = std::exp(-distance)});
  }
  std::ranges::stable_sort(precedents, std::greater(), &Precedent::likeness);
  precedents.resize(std::min(precedents.size(), most_precedents));
  return precedents;
}

}  // namespace teamtune
