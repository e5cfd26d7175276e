#pragma once

// What the runs of an application have told of its sites, beyond their measurements.

#include <vector>

#include "journal/journal.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site/events.hpp"

namespace teamtune {

/// Why a site, or one of its sizes, is not tuned.
struct SiteNote {
  ProblemId id;
  std::string reason;
};

std::vector<SiteNote> site_notes(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events);

/// The problems that the events say were met, each once.
std::vector<const ProblemRecord*> records_met(const Journal& journal, const std::vector<SiteEvent>& events);

/// The run that timed each launch.
struct SurveyRun {
  double seconds = 0;
  std::vector<SiteEvent> events{};
};

/// The journal's line for that run, with what the `events` of the runs that tuned have added.
ProgramSurvey survey_of(const SurveyRun& run, const SitePlan& plan, const Journal& journal,
                        const std::vector<SiteEvent>& events);

}  // namespace teamtune
