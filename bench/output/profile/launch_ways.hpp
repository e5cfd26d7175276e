#pragma once

// The ways in which each kernel was launched, joined across ranks.

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "output/profile/gathered.hpp"

namespace teamtune {

/// The launches of one kernel that differ only in size. What is not known is empty or zero.
struct LaunchWay {
  std::string policy{};
  /// As in "src/flux.cpp:83", or only a file.
  std::string source{};
  counters::GpuUse gpu{};
  counters::Sizes sizes{};
  /// On the rank with the most.
  std::int64_t launches = 0;

  /// As in "64x64", or "100 to 5000".
  std::string size_text() const;
};

class LaunchWays {
 public:
  /// It reads the programs' tables of lines, which may take seconds.
  explicit LaunchWays(const Counts& counts);

  /// The most launches first. Empty when nothing is known of any launch.
  std::span<const LaunchWay> of(const Spent& kernel) const;
  /// What holds for all of a kernel's launches.
  LaunchWay common_to(const Spent& kernel) const;

 private:
  /// By the kernel's place and the id of its name.
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<LaunchWay>> ways_;
};

}  // namespace teamtune
