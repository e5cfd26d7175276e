#pragma once

#include <cstddef>
#include <optional>
#include <teamtune/records.hpp>

namespace teamtune {

/// For a finalist that keeps its requests: after how many repeats it has paid for its set-up, against the fastest
/// finalist that keeps none. Infinite when it is not really faster. None for any other finalist, or with no rival.
/// `repeats_counted` is the problem's `repeats`, whose share of the set-up is in the samples; zero without one.
std::optional<double> break_even(const Confirmation& confirmation, std::size_t index, double repeats_counted);

}  // namespace teamtune
