#pragma once

// How a program's sites tell the profile's Kokkos tool what Kokkos does not.

#include <array>
#include <cstdint>

namespace teamtune::counters {

/// The launch that this thread is about to make.
struct NextLaunch {
  /// Empty when Kokkos names it.
  const char* label;
  /// From `LaunchDescription::text`, and a hash of that.
  const char* description;
  std::uint64_t description_id;
  /// Those past the rank are zero.
  std::array<std::int64_t, 6> sizes;
  std::int32_t rank;
};

/// Returns the one that it replaces. Null stands for none.
using AnnounceLaunch = const NextLaunch*(const NextLaunch* launch);
/// A program may have linked another version of teamtune, so the number goes up when either's layout changes.
inline constexpr const char* announce_symbol = "teamtune_announce_launch_1";

}  // namespace teamtune::counters
