#pragma once

#include <filesystem>

#include "runtime/site/step.hpp"

namespace teamtune {

/// On rank 0 of an exchange: takes the task's step. A problem that cannot be tuned is abandoned in the journal.
void tune_exchange(const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
                   JournalWriter& journal);

}  // namespace teamtune
