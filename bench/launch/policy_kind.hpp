#pragma once

#include <string>

#include "launch/kind.hpp"
#include "platform/site.hpp"

namespace teamtune {

/// A launch with every argument of its policy known and found legal.
struct Resolved {
  detail::Shape shape;
  detail::Residency residency{};
  Settings facts{};
};

/// A kind that tunes one of Kokkos's policies. Workloads, sites, lookups and the online tuner know a policy only so.
class PolicyKind : public Kind {
 public:
  virtual Space space(const Setup& setup, const LaunchFactory& factory, const Backend& backend) const = 0;
  /// What a config makes of a launch whose factory has asked for `use`. Throws Skip when that is not legal.
  virtual Resolved resolve(const Settings& config, const Launch& launch, const detail::ConfigUse& use,
                           const Backend& backend) const = 0;
  /// Whether the shape leaves a CPU's threads without work that the user's own policy gives some.
  virtual bool idles_threads(const detail::Shape& shape, const Launch& launch, const Backend& backend) const = 0;

  // These are for a site.

  /// Its sizes, and its work tag, since the kernels of one functor often share a label.
  virtual Settings problem_of(const Launch& launch) const = 0;
  /// The kind's axes as the user has them.
  virtual Settings own_config(const Launch& launch) const = 0;
  /// Narrows the kind's axes and states the default, where `space` cannot see those.
  virtual void declare_own(const Launch& /*launch*/, Workload& /*workload*/) const {}
  virtual detail::Departure departure(const Settings& config, const Launch& launch, const Backend& backend) const = 0;
};

const PolicyKind& kind_of(const Launch& launch);

/// The launch's policy. Throws InputError when it has another than its workload's kind tunes.
template <class Policy>
const Policy& policy_of(const Launch& launch) {
  if (const auto* policy = std::get_if<Policy>(&launch.parts().policy)) return *policy;
  throw InputError("a launch from " + kind_of(launch).name() + "_for or its reduction is for another kind of problem");
}

/// Whether the config has other values than `own` on any of its axes.
bool departs_from(const Settings& own, const Settings& config);

/// The one way from a table's entry to a launch. `is_as_tuned` says that its size is about that of the entry. Throws
/// Skip with the reason when the entry is of no use to it.
detail::Shape shape_from(const Choice& choice, const Launch& launch, bool is_as_tuned);

/// From the site's `launch_for`. The result refers to the site.
detail::SitePolicy site_policy(const detail::Site& site);

/// A launch of one config, ready to repeat.
class BoundLaunch {
 public:
  /// Builds the launch twice if it has a token pool, whose size depends on the team size that Kokkos picks.
  BoundLaunch(const LaunchFactory& factory, const Settings& config, std::string label);

  /// Does not fence.
  void operator()() const;
  const detail::Shape& shape() const { return resolved_.shape; }
  const Launch& launch() const { return launch_; }

 private:
  Config config_;
  Launch launch_;
  Resolved resolved_;
  std::string label_;
};

}  // namespace teamtune
