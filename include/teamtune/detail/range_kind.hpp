#pragma once

// The part of the range kind that needs no Kokkos to compile.

#include <cstdint>
#include <optional>
#include <teamtune/config.hpp>
#include <teamtune/detail/bounds.hpp>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/detail/policy_launch.hpp>
#include <teamtune/lookup.hpp>

namespace teamtune::detail {

/// What can be chosen about a RangePolicy. Zero leaves a number to Kokkos.
struct RangeShape {
  bool is_dynamic = false;
  int chunk_size = 0;
  int occupancy = 0;
  Bounds bounds{};
};

/// The policy that the user wrote.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  RangeShape own{};
  int automatic_chunk_size = 1;
  /// From `tag_of`.
  const char* tag = nullptr;
  bool is_reduction = false;
};

class RangeKernel {
 public:
  virtual ~RangeKernel() = default;

  virtual Span span() const = 0;
  virtual void launch(const std::string& label, const RangeShape& shape) const = 0;
};

using RangeFactory = std::function<PolicyLaunch<RangeKernel>(const Config&)>;

const Kind& range_kind();
void tune_range(const Setup& setup, const KernelSpec& spec, const RangeFactory& factory);

/// None when the choice has no shape that is legal for this policy, or one from another thread count that idles
/// threads.
std::optional<RangeShape> range_shape_for(const Choice& choice, const Span& span);

}  // namespace teamtune::detail
