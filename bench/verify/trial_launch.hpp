#pragma once

// One launch of an application, held still so that other configs can be tried on its data.

#include <functional>
#include <stdexcept>
#include <string>

#include "verify/reference.hpp"
#include "verify/undeclared_writes.hpp"

namespace teamtune {

/// Thrown for a site on which no check can be trusted. The message says why.
class LeftAlone : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* unsteady_reason =
    "its output can differ in the last digits from launch to launch, where that of the site's own policy repeats";

class TrialLaunch {
 public:
  /// Launches nothing. Throws Skip when the site's memory cannot be saved or watched.
  TrialLaunch(const detail::Site& site, const Strictness& strictness)
      : site_(site), undeclared_(site.outputs), reference_(site, strictness) {}

  /// The one launch that counts, whose output is put back at the end. Throws LeftAlone if other Views change.
  void launch_own_policy();
  /// Of that launch, and of a pass over all other Views.
  double seconds() const { return seconds_; }
  Reference& reference() { return reference_; }

  /// The other Views that a config changes, after it has run; empty for none. Throws LeftAlone if they have changed,
  /// and `launch_again` does not show the config to be the cause.
  std::string scribbled_by(const std::function<void()>& launch_again);
  /// The same for when no one config can be the cause.
  void require_other_views_unchanged();

 private:
  const detail::Site& site_;
  UndeclaredWrites undeclared_;
  Reference reference_;
  double seconds_ = 0;
};

}  // namespace teamtune
