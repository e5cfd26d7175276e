#pragma once

// Tuning one problem on one launch of its kernel.

#include <filesystem>

#include "runtime/site/step.hpp"
#include "verify/reach.hpp"

namespace teamtune {

/// The site as a workload, with its kind's axes and its own options. Throws InputError.
Workload workload_of(const detail::Site& site);

/// What is known of a kernel's memory.
struct SiteMemory {
  /// The task's, which gets the Views that it can reach as outputs.
  detail::Site& site;
  FarViews& far_views;
  /// Whether it is the first launch to be tried. Others are not searched for Views that they only rewrite.
  bool is_first_try;
};

/// Launches the caller's policy, takes the task's step, and leaves what that one launch left. A problem that cannot be
/// tuned is abandoned in the journal. Where only another launch can serve, it returns why.
std::string tune_in_place(const SiteTask& task, const SiteMemory& memory, const SitePlan& plan,
                          const std::filesystem::path& folder, JournalWriter& journal);

/// Abandons a problem for good, and takes back any entry that it has.
void withdraw(const ProblemId& id, const std::string& reason, JournalWriter& journal);

}  // namespace teamtune
