#include <algorithm>
#include <cmath>
#include <limits>
#include <teamtune/break_even.hpp>
#include <teamtune/verdict.hpp>

namespace teamtune {

std::optional<double> break_even(const Confirmation& confirmation, std::size_t index, double repeats_counted) {
  const Value* setup = confirmation[index].facts.find("setup_seconds");
  const Measurement* rival = nullptr;
  for (const Measurement& other : confirmation) {
    if (other.facts.find("setup_seconds") != nullptr) continue;
    if (rival == nullptr || typical(other.seconds) < typical(rival->seconds)) rival = &other;
  }
  if (setup == nullptr || rival == nullptr) return std::nullopt;

  std::vector<double> steady = confirmation[index].seconds;
  if (repeats_counted > 0) {
    for (double& seconds : steady) seconds -= setup->number() / repeats_counted;
  }
  if (std::ranges::min(steady) <= 0 || !really_beats(steady, rival->seconds, confirmation.size()))
    return std::numeric_limits<double>::infinity();
  return std::max(1.0, std::ceil(setup->number() / (typical(rival->seconds) - typical(steady))));
}

}  // namespace teamtune
