#pragma once

#include <filesystem>

#include "platform/process/view_layout.hpp"
#include "support/files.hpp"

namespace teamtune {

/// A new folder for a run's files, removed with all that it holds. Its lock tells it from one that is left over.
class PrivateFolder {
 public:
  /// Its name starts with `prefix`. With another than this one, it is a folder like any other to the view, and is not
  /// looked for among leftovers. Throws RunError.
  explicit PrivateFolder(const std::filesystem::path& parent, const char* prefix = view::folder_prefix);
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

/// For a process that was forked from their owner, and has outlived it.
void remove_own_private_folders();

/// Removes this user's private folders in `parent` whose owner has died. Files that they saved are put back first.
void remove_leftovers(const std::filesystem::path& parent);

}  // namespace teamtune
