#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "journal/journal.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// What to try after tuning these workloads' problems into `folder`, with a command to paste. May be empty.
std::string next_for_workloads(const Request& request, const std::filesystem::path& folder, const Journal& journal,
                               const std::vector<const ProblemRecord*>& records);

/// The same after tuning an application. Empty when its table would change nothing.
std::string next_for_application(const Request& request, const Journal& journal);

}  // namespace teamtune
