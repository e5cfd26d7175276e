#include <algorithm>
#include <cmath>

#include "measure/finalist_times.hpp"
#include "measure/payback.hpp"

namespace teamtune {

std::optional<Payback> payback(const Confirmation& confirmation, std::size_t index, double repeats_counted) {
  const auto setup_of = [&](std::size_t i) { return confirmation[i].facts.find("setup_seconds"); };
  if (setup_of(index) == nullptr) return std::nullopt;
  const double setup = setup_of(index)->number();
  Confirmation steady = confirmation;
  if (repeats_counted > 0) {
    for (double& seconds : steady[index].seconds) seconds -= setup / repeats_counted;
  }

  const FinalistTimes confirmed(steady);
  const auto ranking = confirmed.ranking();
  const auto rival = std::ranges::find(ranking, nullptr, setup_of);
  if (rival == ranking.end()) return std::nullopt;
  const Finding finding =
      std::ranges::min(steady[index].seconds) > 0 ? confirmed.weigh(index, *rival) : Finding::undecided;
  if (finding != Finding::gain) return Payback{.repeats = HUGE_VAL, .is_undecided = finding == Finding::undecided};
  return Payback{.repeats = std::max(1.0, std::ceil(setup / (confirmed.seconds(*rival) - confirmed.seconds(index)))),
                 .is_undecided = false};
}

std::optional<double> break_even(const Confirmation& confirmation, std::size_t index, double repeats_counted) {
  const auto paid = payback(confirmation, index, repeats_counted);
  return paid ? std::optional(paid->repeats) : std::nullopt;
}

}  // namespace teamtune
