#pragma once

// How the time for tuning is shared out among a program's problems: by what each took in the survey.

#include <set>
#include <string>
#include <vector>

#include "journal/journal.hpp"
#include "runtime/by_site.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site/events.hpp"

namespace teamtune {

/// Adds those under which the `timed` events have several kernels.
void add_shared_names(SitePlan& plan, const std::vector<SiteEvent>& events);

/// Fills in the plan's shares, from the survey's events. `seconds` is the time for all searches. Returns the stack of
/// each share's first launch.
std::vector<CallStack> share_out(SitePlan& plan, const std::vector<SiteEvent>& events, double seconds);

/// What one run has left of its time, as the processes of the program work on their problems.
class Spending {
 public:
  /// The plan must outlive this.
  explicit Spending(const SitePlan& plan);

  /// Takes any event of this run, once. The kernels of other machines than this one, if it is known, have their own
  /// time.
  void note(const SiteEvent& event, const std::string& machine);
  bool is_claimed(const ProblemId& id) const { return claimed_.contains(id.key()); }
  bool has_worked_on(const ProblemId& id) const { return worked_.contains(id.key()); }
  /// Null for a problem that the survey did not meet, such as an exchange.
  const Share* share_of(const ProblemId& id) const;
  /// The seconds that the problem with this share may take.
  double allowance_for(const Share* share) const;
  /// As in " (3 of 20, with 12% of the kernels' time)". Empty without a share.
  std::string progress_of(const Share* share) const;

 private:
  const SitePlan& plan_;
  BySite<const Share*> shares_;
  std::set<std::string> worked_;
  std::set<std::string> claimed_;
  /// The shares that are to be tuned and have not been worked on, and the sum of their `of_tuning`.
  std::set<const Share*> open_;
  double open_weight_ = 0;
  std::size_t all_ = 0;
  double spent_ = 0;
};

/// `digest` names what is asked of the problem.
Step next_site_step(const ProblemRecord& record, const SitePlan& plan, const std::string& digest);

std::string too_many_sizes();

}  // namespace teamtune
