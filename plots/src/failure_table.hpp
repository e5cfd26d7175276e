#pragma once

#include <cstddef>
#include <string>

#include "journal/journal.hpp"

namespace teamtune::plots {

/// The configs that got no time, grouped by their reason, with failures before those that were skipped. It names up to
/// `max_configs` of them, from as many reasons as it can. Empty when all have a time.
std::string failure_table(const ProblemRecord& record, std::size_t max_configs);

}  // namespace teamtune::plots
