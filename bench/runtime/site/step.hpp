#pragma once

// The part of tuning a site that is the same for a kernel and for an exchange.

#include <optional>
#include <set>

#include "journal/journal_writer.hpp"
#include "platform/site.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/job.hpp"
#include "runtime/measure/request.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/measure/watchdog.hpp"

namespace teamtune {

/// How the lines start that an application prints as it is tuned.
inline constexpr const char* site_progress_prefix = "teamtune: ";

struct SiteTask {
  const detail::Site& site;
  const Job& job;
  ProblemId id;
  Step step;
  /// The one that `check` measures.
  std::optional<TableRow> entry;
  /// What the user has opened from outside the source.
  std::set<detail::Opening> opened;
  /// Null for a problem that the survey did not meet.
  const Share* share;
  /// When its share of any limit ends, in seconds of the system clock.
  double end;
  /// For its line of progress.
  std::string progress;
};

/// Throws Skip if the default has failed. Without its time there is no telling whether any config is a gain.
void require_working_default(const ProblemRecord& record);

/// Takes the task's step on the site's experiment. Each sample of it may take `timeout_seconds`. `wrap` may put another
/// experiment in its place.
void take_site_step(const SiteTask& task, const SitePlan& plan, const detail::KernelSpec& spec, JournalWriter& journal,
                    Watchdog& watchdog, double timeout_seconds,
                    const std::function<std::unique_ptr<Experiment>(Experiment&)>& wrap = {});

}  // namespace teamtune
