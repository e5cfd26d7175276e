#pragma once

#include <teamtune/workload.hpp>
#include <vector>

namespace teamtune {

inline constexpr int max_ranks = 10'000'000;
inline constexpr double max_problems = 100'000;

/// Adds the values that the workload derives. Throws InputError for a problem that it refuses, or whose world is too
/// small or too large.
void complete_problem(const WorkloadSpec& spec, Settings& problem);

/// A workload's complete problems, with some of its problem axes replaced. Throws InputError.
std::vector<Settings> expand_problems(const Workload& workload, const std::vector<Axis>& replaced,
                                      const std::vector<std::string>& open_axes, bool quick);

}  // namespace teamtune
