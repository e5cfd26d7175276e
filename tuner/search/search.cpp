#include "search/search.hpp"

#include <algorithm>
#include <limits>

#include "measure/interference.hpp"

namespace teamtune {

void drive(Search& search, const std::function<Measurement(std::size_t, double)>& evaluate,
           const std::function<bool()>& go_on) {
  double best = std::numeric_limits<double>::infinity();
  while (go_on()) {
    const auto index = search.next();
    if (!index) return;
    const Measurement measurement = evaluate(*index, best);
    const auto seconds =
        measurement.status == Status::ok ? std::optional(quiet_time(measurement.seconds)) : std::nullopt;
    best = std::min(best, seconds.value_or(best));
    search.tell(*index, seconds);
  }
}

}  // namespace teamtune
