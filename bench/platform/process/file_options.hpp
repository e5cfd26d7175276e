#pragma once

#include <string>
#include <vector>

namespace teamtune {

/// What the user has said about the files of a command that is run many times.
struct FileOptions {
  /// With either of these two the runs use the real files, and only those named are put back.
  std::vector<std::string> rewrites{};
  bool rewrites_nothing = false;
  /// Files and folders that every run uses as they are.
  std::vector<std::string> shared_paths{};

  bool wants_view() const { return rewrites.empty() && !rewrites_nothing; }
};

}  // namespace teamtune
