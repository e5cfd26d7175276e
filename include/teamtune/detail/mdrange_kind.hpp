#pragma once

// The part of the mdrange kind that needs no Kokkos to compile.

#include <array>
#include <cstdint>
#include <optional>
#include <teamtune/config.hpp>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/detail/policy_launch.hpp>
#include <teamtune/lookup.hpp>

namespace teamtune::detail {

inline constexpr int max_rank = 6;
/// A number for each dimension; those past the rank are not used.
using PerDimension = std::array<std::int64_t, max_rank>;

/// The policy that the user wrote, and what the back end allows its kernel.
struct Box {
  int rank = 0;
  PerDimension lower{};
  PerDimension upper{};
  PerDimension own_tile{};
  PerDimension automatic_tile{};
  /// Whether the first index runs fastest: from tile to tile, and within one.
  bool outer_is_left = false;
  bool inner_is_left = false;
  bool is_reduction = false;
  /// On a GPU, the most threads in a block that the kernel's registers and launch bounds allow.
  int block_threads_max = 0;
  /// From `tag_of`.
  const char* tag = nullptr;

  std::int64_t extent(int dimension) const { return upper.at(dimension) - lower.at(dimension); }
};

class MDRangeKernel {
 public:
  virtual ~MDRangeKernel() = default;

  virtual Box box() const = 0;
  virtual void launch(const std::string& label, const PerDimension& tile) const = 0;
};

using MDRangeFactory = std::function<PolicyLaunch<MDRangeKernel>(const Config&)>;

const Kind& mdrange_kind(int rank);
void tune_mdrange(const Setup& setup, const KernelSpec& spec, int rank, const MDRangeFactory& factory);

/// None when the choice has no tile that is legal for this kernel, or one from another thread count that idles threads.
std::optional<PerDimension> tile_for(const Choice& choice, const Box& box);

}  // namespace teamtune::detail
