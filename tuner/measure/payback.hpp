#pragma once

#include "measure/break_even.hpp"

namespace teamtune {

struct Payback {
  /// As `break_even` gives it.
  double repeats;
  /// With infinite repeats: whether the samples were too noisy to show that.
  bool is_undecided;
};

std::optional<Payback> payback(const Confirmation& confirmation, std::size_t index, double repeats_counted);

}  // namespace teamtune
