#pragma once

// Tuning one problem on one launch of its site.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <teamtune/detail/site.hpp>
#include <teamtune/journal_writer.hpp>

#include "plan/plan.hpp"
#include "plan/site_plan.hpp"
#include "worker/agenda.hpp"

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
};

/// The site as a workload, with its kind's axes and its own options. Throws InputError.
Workload workload_of(const detail::Site& site);

/// Launches the caller's policy, takes the task's step, and leaves what that one launch left. A problem that cannot be
/// tuned is abandoned in the journal. False when the launch changed nothing, so that only a later one can serve.
bool tune_in_place(const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
                   JournalWriter& journal);

/// Abandons a problem for good, and takes back any entry that it has.
void withdraw(const ProblemId& id, const std::string& reason, JournalWriter& journal);

}  // namespace teamtune
