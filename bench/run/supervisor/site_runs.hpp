#pragma once

// The runs in which an application tunes and checks its own sites. Their output and files are thrown away.

#include <map>

#include "journal/journal_writer.hpp"
#include "output/site_survey.hpp"
#include "run/supervisor/program.hpp"

namespace teamtune {

/// A winner that its kernel's own output does not bear out.
struct KernelFault {
  Winner winner;
  std::string reason;
  /// The launch on which it was wrong; zero when it only stayed in doubt.
  std::int64_t launch = 0;
};

/// By label, how the sites' winners reorder sums.
using Reorderings = std::map<std::string, Leeway::Reorders>;

/// Its members throw what the program's runs do.
class SiteRuns {
 public:
  /// After the program's plain run.
  SiteRuns(const Request& request, Program& program, JournalWriter& journal);

  /// Runs the program until each problem that it meets is settled. Throws InputError for a site or axis that it lacks.
  void tune();
  /// Runs it once with each of these winners beside its own launches. The program's table file must have them. None
  /// when a site had to be left alone, so that the winners are not the same any more.
  std::optional<std::vector<KernelFault>> check(const std::vector<Winner>& winners, Reorderings& reorderings);
  /// Marks the winner wrong, and has the next `tune` find another on the launch that showed it.
  void tune_again_without(const KernelFault& fault);
  bool has_time_to_tune() const;

  /// Of the runs that tuned.
  const std::vector<SiteEvent>& events() const { return events_; }

 private:
  /// Times every launch, and shares out the time for tuning.
  void survey();
  void set_limits(bool is_instrumented);
  double seconds_for_searches() const;
  bool wants_another_run() const;
  ProgramRun run_past_bad_configs();
  bool has_spoilt_run(const ProgramRun& run);
  bool leave_spoilers_alone(SitePlan plan, const std::set<std::string>& suspects, const std::string& fault);
  void leave_alone(const std::string& name, const std::string& reason);

  const Request& request_;
  Program& program_;
  JournalWriter& journal_;
  SitePlan plan_;
  /// What a run takes that tunes nothing.
  double run_seconds_;
  double end_of_checks_ = HUGE_VAL;
  SurveyRun survey_run_;
  std::vector<SiteEvent> events_;
  /// The problems of which the user has heard that not every launch is checked.
  std::set<std::string> thinned_;
};

}  // namespace teamtune
