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

/// As `launch_files`, with what that leaves out.
LaunchFiles find_launch_files(const std::vector<std::string>& paths);

}  // namespace teamtune
