#pragma once

#include <filesystem>
#include <vector>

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

/// None if the folder cannot be read.
std::vector<std::filesystem::path> entries_in(const std::filesystem::path& folder, std::string_view prefix = {});

/// Unlike remove_all, also where a run has taken away its own permission.
void remove_by_force(const std::filesystem::path& path);

/// Whether it is a folder of this user's, and no link.
bool is_own_folder(const std::filesystem::path& path);

/// In a folder that an agent has made, a link to one that lasts as long as the run's files do.
inline constexpr const char* run_link = "run";

/// For a process that was forked from their owner, and has outlived it.
void remove_own_private_folders();

/// Removes this user's private folders in `parent` whose owner has died. Files that they saved are put back first.
void remove_leftovers(const std::filesystem::path& parent);

}  // namespace teamtune
