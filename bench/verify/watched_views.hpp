#pragma once

// Tuning launches a kernel many times and puts back only its outputs, so any other View that changed would be left
// wrong.

#include <string>
#include <vector>

#include "platform/site.hpp"

namespace teamtune {

class WatchedViews {
 public:
  struct Part {
    std::string label;
    std::uint64_t serial;
    detail::Memory memory;
    /// Whether the functor can reach it, or it is one of the small ones that are looked at every time as well.
    bool is_near;
    std::int64_t checksum = 0;
  };
  enum class Scope : std::uint8_t { near, all };

  /// Takes a checksum of every View that kernels can reach, less what the site names. Throws Skip if Views are not
  /// tracked.
  explicit WatchedViews(const detail::Site& site);

  /// Those that have changed since the last look.
  std::vector<Part> changed(Scope scope = Scope::all);
  /// For one that has turned out to be an output.
  void forget(const detail::Memory& memory);
  /// Waits, to see whether they change with no launch of ours.
  bool change_by_themselves(double launch_seconds);

 private:
  std::vector<Part> parts_;
};

/// As in "the Views 'x', 'y'".
std::string views_text(const std::vector<WatchedViews::Part>& parts);

}  // namespace teamtune
