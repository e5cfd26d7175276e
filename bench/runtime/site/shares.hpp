#pragma once

// How the time for tuning is shared out among a program's problems: by what each took in the survey.

#include "journal/journal.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site/events.hpp"

namespace teamtune {

/// Adds those under which the `timed` events have several kernels.
void add_shared_names(SitePlan& plan, const std::vector<SiteEvent>& events);

/// Fills in the plan's shares, from the survey's events. `seconds` is the time for all searches. Returns the stack of
/// each share's first launch.
std::vector<CallStack> share_out(SitePlan& plan, const std::vector<SiteEvent>& events, double seconds);

/// Null for a problem that the survey did not meet, such as an exchange.
const Share* share_of(const SitePlan& plan, const ProblemId& id);

/// The seconds that this problem may take, after the work that the events of this run tell of.
double allowance_for(const ProblemId& id, const SitePlan& plan, const std::vector<SiteEvent>& events);

/// As in " (3 of 20, with 12% of the kernels' time)". Empty for a problem without a share.
std::string progress_of(const ProblemId& id, const SitePlan& plan, const std::vector<SiteEvent>& events);

/// `digest` names what is asked of the problem.
Step next_site_step(const ProblemRecord& record, const SitePlan& plan, const std::string& digest);

std::string too_many_sizes();

}  // namespace teamtune
