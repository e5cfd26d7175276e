#pragma once

// A run that only times each launch, so that tuning can go by where the time is.

#include <deque>
#include <map>

#include "platform/clock.hpp"
#include "platform/site.hpp"
#include "runtime/site/events.hpp"

namespace teamtune {

class Survey {
 public:
  explicit Survey(ReportEvent report) : report_(std::move(report)) {}

  /// The total that such a launch counts towards. It lives as long as this does.
  SiteEvent& total_for(const detail::Site& site);
  void time(SiteEvent& total, const std::function<void()>& launch);
  /// Reports what it has not yet.
  void flush();

 private:
  ReportEvent report_;
  std::map<std::string, std::deque<SiteEvent>> totals_;
  std::uint64_t launches_ = 0;
  double last_flush_ = seconds_now();
};

}  // namespace teamtune
