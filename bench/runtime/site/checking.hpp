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
#include "runtime/reached.hpp"
#include "runtime/site/events.hpp"
#include "support/launched.hpp"
#include "verify/doubts.hpp"
#include "verify/trial_launch.hpp"

namespace teamtune {

class Checking {
 public:
  struct Arrival {
    Reached& reached;
    /// The site's, and the launch's number there.
    const std::string& name;
    std::int64_t launch;
    const detail::SiteAnswer& answer;
    FarViews& far_views;
    std::function<void()> launch_default;
  };

  /// The plan must outlive this.
  Checking(const SitePlan& plan, ReportEvent report) : plan_(plan), report_(std::move(report)) {}

  /// Has the effect of one launch of the site's default.
  void reach(const Arrival& arrival);

 private:
  /// What this process knows of one entry's winner.
  struct Progress {
    std::int64_t launches = 0;
    std::int64_t checks_for_doubts = 0;
    /// The launches that could not be checked, since they changed a View that was not saved.
    int misses = 0;
    double seconds = 0;
    bool is_thinned = false;
    bool is_over = false;
    std::vector<Doubts> doubts;

    bool has_doubts() const { return std::ranges::any_of(doubts, &Doubts::any); }
  };

  double held_seconds(const Arrival& arrival) const;
  void delay(const Arrival& arrival) const;
  bool is_due(Progress& progress, const Arrival& arrival);
  void check(TrialLaunch& trial, const detail::Site& site, const detail::SiteAnswer& answer, Progress& progress,
             SiteEvent about);

  const SitePlan& plan_;
  ReportEvent report_;
  std::map<const Choice*, Progress> progress_;
  Stopwatch watch_;
  std::optional<CpuWait> cpu_wait_;
  /// Since the first site, and without our own part.
  double program_seconds_ = 0;
  bool is_one_of_several_ = launched_as().value_or(LaunchedAs()).may_have_others();
};

}  // namespace teamtune
