#pragma once

// A run's folders on a host other than teamtune's own, for the files that each node has for itself.

#include <filesystem>
#include <vector>

#include "platform/node/run_rules.hpp"
#include "support/files.hpp"

namespace teamtune {

/// All agents of a run on one host share them. Its members throw RunError or std::filesystem::filesystem_error.
class GuestFolders {
 public:
  /// Makes those that this host needs, and changes the rules to name them.
  explicit GuestFolders(RunRules& rules);

  /// The last agent to leave removes them, unless a later launch or teamtune will want what is in them.
  void leave(bool is_unwanted);

 private:
  std::filesystem::path own_folder_in(const std::filesystem::path& parent);

  std::filesystem::path hosts_folder_;
  std::vector<std::filesystem::path> folders_;
  Descriptor lock_;
};

/// Where the hosts' folder has this host's note or folder of one kind.
std::filesystem::path own_note(const std::filesystem::path& hosts_folder, const char* prefix);

/// Once a run is over, removes its folders from this host. Their files may go to the hosts' folder first.
void remove_guest_folders(const std::filesystem::path& hosts_folder, bool collects);

}  // namespace teamtune
