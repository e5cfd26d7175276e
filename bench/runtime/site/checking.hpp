#pragma once

// A run in which the table's winners are held against the caller's own launches, all along the way.

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "platform/clock.hpp"
#include "platform/cpu_wait.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site/events.hpp"
#include "verify/doubts.hpp"
#include "verify/trial_launch.hpp"

namespace teamtune {

class Checking {
 public:
  using Report = std::function<void(const SiteEvent&)>;

  /// The plan must outlive this.
  Checking(const SitePlan& plan, Report report) : plan_(plan), report_(std::move(report)) {}

  /// Has the effect of one launch of the site's default, whose number is `launch`.
  void reach(const detail::Site& site, std::int64_t launch);

 private:
  /// What this process knows of one entry's winner.
  struct Progress {
    std::int64_t launches = 0;
    std::int64_t checks_for_doubts = 0;
    double seconds = 0;
    bool is_thinned = false;
    bool is_over = false;
    std::vector<Doubts> doubts;

    bool has_doubts() const { return std::ranges::any_of(doubts, &Doubts::any); }
  };

  double held_seconds(const detail::Site& site, std::int64_t launch) const;
  void delay(const detail::Site& site, std::int64_t launch) const;
  bool is_due(Progress& progress, const SiteEvent& about);
  void check(TrialLaunch& trial, const detail::Site& site, const detail::SiteAnswer& answer, Progress& progress,
             SiteEvent about);

  const SitePlan& plan_;
  Report report_;
  std::map<const Choice*, Progress> progress_;
  Stopwatch watch_;
  std::optional<CpuWait> cpu_wait_;
  /// Since the first site, and without our own part.
  double program_seconds_ = 0;
};

}  // namespace teamtune
