#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <string>
#include <teamtune/detail/memory.hpp>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>
#include <vector>

namespace teamtune::detail {

/// A sum whose terms cancel may be off by this many times the largest rounding error that other sums show.
inline constexpr double rounding_factor = 16;

struct OutputCheck {
  std::function<void()> poison;
  /// What is wrong; empty when nothing is.
  std::function<std::string()> check;
};

/// With `allows_rounding`, it sets the errors itself. `owners` keep the memory alive.
OutputCheck check_of(const std::string& label, Compared compared, bool allows_rounding, std::any owners);

/// What a kernel's workload has said about its problem.
struct KernelSpec {
  std::vector<OutputCheck> checks;
  std::function<void()> reset;
  Work work;
  /// To record with every config.
  Settings facts;
};

std::string describe_mismatch(const std::string& label, std::int64_t count, std::int64_t size, std::int64_t first,
                              double actual, double expected);

}  // namespace teamtune::detail
