#include "measure/break_even.hpp"

#include <algorithm>
#include <cmath>

#include "measure/finalist_times.hpp"

namespace teamtune {

std::optional<BreakEven> break_even(const Confirmation& confirmation, std::size_t index, double repeats_counted) {
  const auto setup_of = [&](std::size_t i) { return confirmation[i].facts.find("setup_seconds"); };
  if (setup_of(index) == nullptr) return std::nullopt;
  const double setup = setup_of(index)->number();
  Confirmation steady = confirmation;
  if (repeats_counted > 0) {
    for (double& seconds : steady[index].seconds) seconds -= setup / repeats_counted;
  }

  const FinalistTimes times(steady);
  const auto ranking = times.ranking();
  const auto rival = std::ranges::find(ranking, nullptr, setup_of);
  if (rival == ranking.end()) return std::nullopt;
  const Finding finding = std::ranges::min(steady[index].seconds) > 0 ? times.weigh(index, *rival) : Finding::undecided;
  if (finding != Finding::gain) return BreakEven{.repeats = HUGE_VAL, .is_undecided = finding == Finding::undecided};
  return BreakEven{.repeats = std::max(1.0, std::ceil(setup / (times.seconds(*rival) - times.seconds(index)))),
                   .is_undecided = false};
}

}  // namespace teamtune
