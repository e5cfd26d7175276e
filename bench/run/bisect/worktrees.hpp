#pragma once

// Each commit is built from scratch in a worktree of its own. Those are clones that borrow the repository's objects, so
// that nothing of the user's changes, not even git's list of worktrees.

#include <filesystem>
#include <string>

#include "platform/process/git.hpp"

namespace teamtune {

class Worktrees {
 public:
  /// They are kept in `folder`, where those of an earlier run count.
  Worktrees(const Repository& repository, std::filesystem::path folder, std::string build_command);

  /// Where the commit's commands run: the folder that is to its worktree what the user's is to theirs. Throws
  /// InputError when it does not build, and RunError when it cannot be checked out.
  std::filesystem::path built(const Commit& commit) const;

 private:
  std::filesystem::path top_;
  std::string prefix_;
  std::filesystem::path folder_;
  std::string build_command_;
};

}  // namespace teamtune
