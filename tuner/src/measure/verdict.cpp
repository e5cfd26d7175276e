#include "measure/verdict.hpp"

#include <algorithm>
#include <numeric>

#include "journal/roles.hpp"

namespace teamtune {

namespace {

// The winner is picked from these same samples, so the 5% risk is split among the default's rivals.
double risk_among(std::size_t finalists) { return 0.05 / static_cast<double>(std::max<std::size_t>(2, finalists) - 1); }

}  // namespace

bool really_beats(std::span<const double> a, std::span<const double> b, std::size_t finalists, double margin) {
  return paired_ratio(b, a, risk_among(finalists)).low > 1 + margin;
}

Verdict decide(const ProblemRecord& record) {
  const Confirmation& confirmation = record.confirmation;
  const Roles roles = roles_of(record);
  const auto beats = [&](std::size_t a, std::size_t b) {
    return really_beats(confirmation[a].seconds, confirmation[b].seconds, confirmation.size());
  };

  std::vector<std::size_t> leaders(confirmation.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::ranges::stable_sort(leaders, {}, [&](std::size_t i) { return typical(confirmation[i].seconds); });
  std::erase_if(leaders, [&, fastest = leaders.front()](std::size_t i) { return beats(fastest, i); });

  Verdict verdict;
  std::vector<std::size_t> winners = leaders;
  if (const auto found = std::ranges::find(confirmation, record.default_config, &Measurement::config);
      found != confirmation.end()) {
    const auto fallback = static_cast<std::size_t>(found - confirmation.begin());
    verdict.default_index = fallback;
    std::erase_if(winners, [&](std::size_t i) { return !beats(i, fallback); });
    if (winners.empty()) winners = {fallback};
  }
  verdict.best = std::ranges::min(winners, {}, [&](std::size_t i) {
    return std::pair(confirmation[i].facts.number_or(roles.spare_fact, 0),
                     confirmation[i].config.number_or(roles.spare_axis, 0));
  });
  if (verdict.default_index) {
    verdict.speedup = paired_ratio(confirmation[*verdict.default_index].seconds, confirmation[verdict.best].seconds,
                                   risk_among(confirmation.size()));
  }
  std::erase(leaders, verdict.best);
  verdict.ties = std::move(leaders);
  return verdict;
}

}  // namespace teamtune
