#pragma once

// What workloads and sites share of the exchange kind. It needs no MPI.

#include <functional>
#include <string>
#include <teamtune/axis.hpp>
#include <teamtune/detail/peers.hpp>
#include <teamtune/detail/variant.hpp>
#include <teamtune/settings.hpp>
#include <vector>

#include "journal/roles.hpp"

namespace teamtune {

using detail::Obstacle;
using detail::Variant;

/// A persistent request can be right on its first start and wrong on the next.
inline constexpr int checked_rounds = 3;

/// Collective. Runs each round of a check, which says what is wrong on this rank. Returns the first fault of any rank.
std::string first_fault_in_rounds(const detail::Peers& ranks, const std::function<std::string(int)>& check_round);

/// `variant` and `partitions`.
std::vector<Axis> variant_axes();
const Variant& variant_of(const Settings& config);
int partitions_in(const Settings& config);

/// Adds what the axes of any exchange mean.
void add_exchange_roles(Roles& roles);

}  // namespace teamtune
