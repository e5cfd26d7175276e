#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace teamtune {

/// Joins results folders into `out`, which keeps whatever it already holds, and prints the summary.
void merge_folders(const std::vector<std::string>& folders, const std::filesystem::path& out);

}  // namespace teamtune
