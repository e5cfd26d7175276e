#pragma once

#include <string>

#include "outline.hpp"

namespace teamtune::plots {

/// The sentences that the page starts with: what gained most, what went wrong and what is undecided.
std::string lead(const std::vector<WorkloadCharts>& outline);

}  // namespace teamtune::plots
