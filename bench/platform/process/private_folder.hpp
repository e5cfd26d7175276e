#pragma once

#include <filesystem>
#include <functional>

#include "support/files.hpp"

namespace teamtune {

/// A new folder for one run's files, removed with all that it holds. Its lock tells it from one that is left over.
class PrivateFolder {
 public:
  /// `parent` is absolute. Throws RunError.
  explicit PrivateFolder(const std::filesystem::path& parent);
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

/// For a process that was forked from their owner, and has outlived it.
void remove_own_private_folders();

/// Removes this user's private folders in `parent` whose owner has died. `rescue` gets each one first.
void remove_leftovers(const std::filesystem::path& parent,
                      const std::function<void(const std::filesystem::path&)>& rescue);

}  // namespace teamtune
