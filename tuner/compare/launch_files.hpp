#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace teamtune {

struct LaunchFiles {
  std::vector<std::filesystem::path> files;
  /// What lies in the folders and is not among them, each with the reason.
  std::vector<std::pair<std::filesystem::path, std::string>> left_out;
};

/// Sorted, and without the hidden ones, which macOS and editors leave. Throws InputError.
std::vector<std::filesystem::path> visible_entries(const std::filesystem::path& folder);

/// One file for each launch that `paths` name. A results folder is one launch; any other folder stands for the JSON
/// files and results folders in it, or if it has none, for those of its subfolders. Throws InputError.
LaunchFiles find_launch_files(const std::vector<std::string>& paths);

}  // namespace teamtune
