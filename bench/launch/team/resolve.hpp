#pragma once

#include <string>
#include <teamtune/config.hpp>
#include <teamtune/launch.hpp>

#include "platform/runtime.hpp"

namespace teamtune {

/// A launch with every policy argument known and found legal.
struct Resolved {
  TeamShape shape;
  int league_size = 0;
  detail::Residency residency;
  Settings facts;
};

/// Asks Kokkos whether a shape is legal for this launch, and what AUTO means for it. Throws Skip when it is not.
Resolved resolve(const TeamShape& asked, const Launch& launch, const detail::ConfigUse& use, const Backend& backend);

/// A Kokkos launch of one config, ready to repeat.
class BoundLaunch {
 public:
  /// Builds the launch twice if it has a token pool, whose size depends on the team size that Kokkos picks.
  BoundLaunch(const LaunchFactory& factory, const Settings& config, std::string label);

  /// Does not fence.
  void operator()() const;
  /// False when Kokkos refuses the kernel, which then has not run.
  bool try_launch() const;

 private:
  Config config_;
  Launch launch_;
  Resolved resolved_;
  std::string label_;
};

}  // namespace teamtune
