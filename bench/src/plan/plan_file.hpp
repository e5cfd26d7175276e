#pragma once

#include <filesystem>
#include <string>

#include "plan/plan.hpp"

namespace teamtune {

/// The plan as text, for another process of this program. Throws InputError for a request that is not UTF-8.
std::string pack(const Plan& plan);
Plan unpack_plan(const std::string& text);

/// Where a results folder holds the plan for its workers, which may be too long for a command line.
inline std::filesystem::path plan_file(const std::filesystem::path& folder) { return folder / ".teamtune-plan"; }

void write_plan(const std::filesystem::path& folder, const Plan& plan);

}  // namespace teamtune
