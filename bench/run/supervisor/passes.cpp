#include "run/supervisor/passes.hpp"

namespace teamtune {

void run_passes(const Passes& passes) {
  // Of a budget, the first pass gets this share. Narrower intervals are sought while all passes together will have
  // taken under so many times the first.
  constexpr double first_share = 0.7;
  constexpr double spare_factor = 1.75;
  // More than any problem asks for, unless its set-up finds other values each time.
  constexpr int most_passes = 24;

  const double start = seconds_now();
  Pass pass{.end = start + (first_share * (passes.end - start))};
  const double first_seconds = passes.run(pass);
  pass.end = last_start(passes.end, passes.idle_seconds);
  for (double next_seconds = passes.idle_seconds;
       ++pass.number < most_passes && (!passes.is_limited || seconds_now() <= pass.end);) {
    pass.has_time_to_spare = seconds_now() - start + next_seconds < spare_factor * first_seconds;
    if (!passes.is_wanted(pass)) return;
    next_seconds = passes.run(pass);
  }
}

}  // namespace teamtune
