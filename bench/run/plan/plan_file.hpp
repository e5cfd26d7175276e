#pragma once

#include <filesystem>
#include <string>

#include "run/plan/plan.hpp"
#include "runtime/measure/folder_files.hpp"

namespace teamtune {

/// The plan as text, for another process of this program. Throws InputError for a request that is not UTF-8.
std::string pack(const Plan& plan);
Plan unpack_plan(const std::string& text);

void write_plan(const std::filesystem::path& folder, const Plan& plan);
Plan read_plan(const std::filesystem::path& folder);

}  // namespace teamtune
