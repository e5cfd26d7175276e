#pragma once

// What a search expects of a space before it has measured anything.

#include <span>
#include <vector>

#include "search/gaussian_process.hpp"
#include "search/precedents.hpp"

namespace teamtune::detail {

/// What the model is given for the log of a time over the best. It is squeezed at the slow end, since how hopeless a
/// hopeless config is says little about the good ones.
double slowness(double log_ratio);

struct Prior {
  /// The configs to try first, in order.
  std::vector<std::size_t> starts;
  /// Patterns that the slowness may follow.
  std::vector<Trend> trends;
};

Prior prior_for(std::span<const Candidate* const> configs, const Features& features,
                const std::vector<Precedent>& precedents);

}  // namespace teamtune::detail
