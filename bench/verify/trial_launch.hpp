#pragma once

// One launch of an application, held still so that other configs can be tried on its data.

#include <functional>
#include <stdexcept>

#include "verify/reach.hpp"
#include "verify/reference.hpp"
#include "verify/watched_views.hpp"

namespace teamtune {

/// Thrown for a site on which no check can be trusted. The message says why.
class LeftAlone : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* unsteady_reason =
    "its output can differ in the last digits from launch to launch, where that of the site's own policy repeats";

/// How a kernel is timed: in so many launches with no fence between them, as an application issues its own.
struct Stream {
  int launches = 1;
  /// Whether they leave what one launch does, so that nothing needs putting back.
  bool is_idempotent = false;
  /// Of one launch, where that is known.
  double seconds = 0;
};

class TrialLaunch {
 public:
  /// Launches nothing. The site's outputs must have the Views that it can reach. Throws Skip when they cannot be saved.
  TrialLaunch(const detail::Site& site, const Strictness& strictness)
      : site_(site), watched_(site), reference_(site, strictness) {}

  /// The one launch that counts, whose output is put back at the end. False when it has changed a View that was not
  /// saved, so that it cannot be repeated; the label is then added. Throws LeftAlone and NoRoom.
  bool launch_own_policy(FarViews& far_views);
  /// Of that launch, and of a pass over all other Views.
  double seconds() const { return seconds_; }
  Reference& reference() { return reference_; }

  /// As `Reference::make_telling`. With `may_spoil_inputs`, it also looks for outputs that this launch has not changed.
  bool make_telling(bool may_spoil_inputs);
  /// Tries the kernel on its own output. None when that has changed a View which cannot be put back.
  std::optional<Stream> try_stream();

  /// The other Views that a config changes, after it has run; empty for none. Throws LeftAlone if they have changed,
  /// and `launch_again` does not show the config to be the cause.
  std::string scribbled_by(const std::function<void()>& launch_again, WatchedViews::Scope scope);
  /// Puts back the Views that the functor holds and the caller's launch left alone, while their copies are kept.
  /// Returns whether any View has changed since the last look.
  bool restore_inputs();
  /// As `scribbled_by`, for when no one config can be the cause.
  void require_other_views_unchanged();

 private:
  const detail::Site& site_;
  WatchedViews watched_;
  Reference reference_;
  double seconds_ = 0;
};

}  // namespace teamtune
