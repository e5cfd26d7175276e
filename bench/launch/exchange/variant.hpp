#pragma once

// What workloads and sites share of the exchange kind. It needs no MPI.

#include <teamtune/axis.hpp>
#include <teamtune/detail/variant.hpp>
#include <teamtune/settings.hpp>
#include <vector>

#include "journal/roles.hpp"

namespace teamtune {

using detail::Obstacle;
using detail::Variant;

/// From here up, sending an unchanged buffer would time the receiver's cache, and a barrier's skew is small beside
/// the message.
inline constexpr double rewrite_from_bytes = 16 << 10;
/// A persistent request can be right on its first start and wrong on the next.
inline constexpr int checked_rounds = 3;

/// `variant` and `partitions`.
std::vector<Axis> variant_axes();
const Variant& variant_of(const Settings& config);
int partitions_in(const Settings& config);

/// Adds what the axes of any exchange mean.
void add_exchange_roles(Roles& roles);

}  // namespace teamtune
