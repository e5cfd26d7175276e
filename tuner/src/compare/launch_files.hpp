#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace teamtune {

struct LaunchFiles {
  std::vector<std::filesystem::path> files;
  /// Subfolders with launches that are not among them, since the folder above has launches of its own.
  std::vector<std::filesystem::path> left_out;
};

/// As `launch_files`, with what that leaves out.
LaunchFiles find_launch_files(const std::vector<std::string>& paths);

}  // namespace teamtune
