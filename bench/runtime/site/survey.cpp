#include "runtime/site/survey.hpp"

#include <bit>

#include "platform/kernel_types.hpp"
#include "platform/runtime.hpp"
#include "runtime/site_names.hpp"
#include "runtime/sizes.hpp"

namespace teamtune {

SiteEvent& Survey::total_for(const detail::Site& site) {
  const ProblemId id{.machine = {}, .workload = site.label, .problem = site.policy.problem};
  const std::string& kernel = identity_of(*site.kernel).name;
  std::deque<SiteEvent>& totals = totals_[site_name(id) + kernel];
  if (SiteEvent* known =
          with_shared_problem(totals, id.problem, [](const SiteEvent& total) -> auto& { return total.id.problem; }))
    return *known;
  return totals.emplace_back(SiteEvent{.kind = SiteEvent::Kind::timed,
                                       .id = id,
                                       .text = kernel,
                                       .is_instrumented = site.is_instrumented,
                                       .stack = stack_of_launch(*site.kernel)});
}

void Survey::time(SiteEvent& total, const std::function<void()>& launch) {
  fence();
  Stopwatch watch;
  launch();
  fence();
  total.seconds += watch.lap();
  // A program may end without its exit handlers, so this is done ever less often, but at least twice a second.
  constexpr double flush_seconds = 0.5;
  ++total.launch;
  if (std::has_single_bit(++launches_) || seconds_now() > last_flush_ + flush_seconds) flush();
}

void Survey::flush() {
  for (auto& [name, totals] : totals_) {
    for (SiteEvent& total : totals) {
      if (total.launch == 0) continue;
      report_(total);
      total.seconds = 0;
      total.launch = 0;
      total.stack = {};
    }
  }
  last_flush_ = seconds_now();
}

}  // namespace teamtune
