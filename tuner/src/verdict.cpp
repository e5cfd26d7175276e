#include <algorithm>
#include <numeric>
#include <teamtune/verdict.hpp>

namespace teamtune {

Verdict decide(const Confirmation& confirmation, const Settings& default_config) {
  // The winner is picked from these same samples, so the 5% risk is split among the default's rivals.
  const double alpha = 0.05 / static_cast<double>(std::max<std::size_t>(1, confirmation.size() - 1));
  const auto ratio = [&](std::size_t a, std::size_t b) {
    return paired_ratio(confirmation[a].seconds, confirmation[b].seconds, alpha);
  };
  const auto beats = [&](std::size_t a, std::size_t b) { return ratio(b, a).low > 1 + tie_margin; };

  std::vector<std::size_t> leaders(confirmation.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::ranges::stable_sort(leaders, {}, [&](std::size_t i) { return typical(confirmation[i].seconds); });
  std::erase_if(leaders, [&, fastest = leaders.front()](std::size_t i) { return beats(fastest, i); });

  Verdict verdict;
  std::vector<std::size_t> winners = leaders;
  if (const auto found = std::ranges::find(confirmation, default_config, &Measurement::config);
      found != confirmation.end()) {
    const auto fallback = static_cast<std::size_t>(found - confirmation.begin());
    verdict.default_index = fallback;
    std::erase_if(winners, [&](std::size_t i) { return !beats(i, fallback); });
    if (winners.empty()) winners = {fallback};
  }
  verdict.best = std::ranges::min(winners, {}, [&](std::size_t i) {
    return std::pair(confirmation[i].facts.number_or("token_bytes", 0),
                     confirmation[i].config.number_or("token_factor", 0));
  });
  if (verdict.default_index) verdict.speedup = ratio(*verdict.default_index, verdict.best);
  std::erase(leaders, verdict.best);
  verdict.ties = std::move(leaders);
  return verdict;
}

}  // namespace teamtune
