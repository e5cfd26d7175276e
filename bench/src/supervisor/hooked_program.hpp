#pragma once

#include <string>
#include <teamtune/journal_writer.hpp>
#include <vector>

#include "kinds/hooks/answers.hpp"
#include "plan/request.hpp"
#include "platform/command_line.hpp"
#include "platform/process.hpp"
#include "profile/gathered.hpp"

namespace teamtune {

/// What the runs for the sites have shown.
struct SiteRuns {
  std::vector<std::string> labels;
  /// Of one run, without any tuning.
  double seconds = 0;
  /// The end of the budget, if there is one.
  double end = 0;
};

/// Runs the request's command with the library for Kokkos's hooks. A run that fails outside any config throws RunError.
class HookedProgram {
 public:
  HookedProgram(const Request& request, const SiteRuns& sites);

  const CommandLine& command() const { return command_; }
  /// For a run without the hooks, and for one with these answers. Sites run under their table in both.
  const Variables& untouched() const { return with_sites_; }
  Variables answering(const std::vector<hooks::Answer>& answers) const;

  /// One run, with its kernels timed.
  Gathered count(const Variables& variables, Transcript* transcript = nullptr) const;
  /// Throws InputError unless --time-from and --result-from find what they should.
  void require_matches(const Transcript& transcript) const;
  /// As many runs as the plan's searches need. False when the budget has ended them.
  bool search(const hooks::SearchPlan& plan, JournalWriter& journal) const;

 private:
  Exit run_once(const Variables& variables, Transcript* transcript = nullptr) const;
  void require_success(const Exit& exit) const;
  bool blame_config_in_flight(const Exit& exit, JournalWriter& journal) const;

  const Request& request_;
  CommandLine command_;
  double end_;
  double limit_seconds_;
  Variables with_sites_;
};

}  // namespace teamtune
