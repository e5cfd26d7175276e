#pragma once

// How charts show MPI variants.

#include <teamtune/table.hpp>

#include "chart.hpp"

namespace teamtune::plots {

std::string variant_of(const Settings& config);

/// Its place in the usual order; unknown names come last.
std::size_t variant_number(std::string_view name);

/// The fastest finalist of each variant, in that order.
std::vector<const Timed*> best_per_variant(const Entry& entry);

/// The encodings "color" and "shape" for the field "variant" of `rows`.
Json variant_encodings(const Json& rows);

/// A count, or "never".
std::string format_repeats(double repeats);

}  // namespace teamtune::plots
