#pragma once

// Which of a run's folders serves which paths. Each file system has one on itself: there a run is as fast as it would
// be, and its files are shared by just the nodes that would share them.

#include <filesystem>
#include <string>
#include <vector>

#include "platform/node/run_rules.hpp"

namespace teamtune {

/// As the view spells it. Throws InputError.
std::filesystem::path real_path(const std::filesystem::path& path);

bool is_writable_folder(const std::filesystem::path& path);

/// Where each node keeps files of its own, often in memory.
std::vector<std::filesystem::path> node_folders();

class Places {
 public:
  /// `first` serves its own file system, and every path that no other folder does.
  explicit Places(const std::filesystem::path& first);

  /// The one of the folders so far that is on the file system of `path`; empty when there is none.
  std::filesystem::path folder_beside(const std::filesystem::path& path) const;
  /// With the root empty, as the view has it.
  std::string mount_of(const std::filesystem::path& path) const;

  /// `rule` is served_mount or served_path.
  void serve(view::Rule rule, std::string path, const std::filesystem::path& folder);
  RunRules rules() const;

 private:
  struct Served {
    view::Rule rule;
    std::string path;
    std::filesystem::path folder;
  };

  std::vector<std::string> mounts_;
  std::vector<Served> served_;
};

}  // namespace teamtune
