#pragma once

// Tuning one problem on one launch of its kernel.

#include <filesystem>

#include "runtime/site/step.hpp"

namespace teamtune {

/// The site as a workload, with its kind's axes and its own options. Throws InputError.
Workload workload_of(const detail::Site& site);

/// Launches the caller's policy, takes the task's step, and leaves what that one launch left. A problem that cannot be
/// tuned is abandoned in the journal. False when the launch changed nothing, so that only a later one can serve.
bool tune_in_place(const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
                   JournalWriter& journal);

/// Abandons a problem for good, and takes back any entry that it has.
void withdraw(const ProblemId& id, const std::string& reason, JournalWriter& journal);

}  // namespace teamtune
