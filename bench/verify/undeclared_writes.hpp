#pragma once

// The Views that a site does not say it writes. Tuning launches a kernel many times and restores only what it was told
// of, so any other that changed would be left wrong.

#include <cstdint>
#include <string>
#include <teamtune/detail/site.hpp>
#include <vector>

namespace teamtune {

/// Has Kokkos tell us of every View from now on. It must not be initialised yet.
void track_views();

class UndeclaredWrites {
 public:
  /// Takes a checksum of every View that kernels can reach, less these outputs. Throws Skip if Views are not tracked.
  explicit UndeclaredWrites(const std::vector<detail::SiteOutput>& outputs);

  /// As in "the View 'x' outside what writes() names"; empty when none has changed since the last look.
  std::string changed();
  /// Waits, to see whether they change with no launch of ours.
  bool change_by_themselves(double launch_seconds);

 private:
  struct Part {
    std::string label;
    const void* allocation;
    std::uint64_t serial;
    detail::Memory memory;
    std::uint64_t checksum;
  };

  std::vector<Part> parts_;
};

}  // namespace teamtune
