#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "history/stored_launch.hpp"

namespace teamtune {

/// Asks git about the repository that a folder is in.
class Repository {
 public:
  /// None without git, or outside any repository. Throws InputError when git refuses the one that is there.
  static std::optional<Repository> around(const std::filesystem::path& folder);
  explicit Repository(std::filesystem::path folder) : folder_(std::filesystem::absolute(folder)) {}

  /// What it prints, without the last line end. None when it fails.
  std::optional<std::string> try_git(const std::vector<std::string>& arguments) const;
  /// Throws InputError with git's message when it fails.
  std::string git(const std::vector<std::string>& arguments) const;
  std::vector<std::string> lines(const std::vector<std::string>& arguments, char end = '\n') const;

  /// The commit's full hash; none when there is no such commit.
  std::optional<std::string> hash_of(const std::string& revision) const;
  /// With these options of `git rev-list`.
  std::vector<Commit> commits(std::vector<std::string> options) const;
  Commit commit(const std::string& hash) const { return commits({"--max-count=1", hash}).at(0); }
  /// The web page of the remote `origin`, without any user or token; empty when that is on no web host.
  std::string web_address() const;

 private:
  std::filesystem::path folder_;
};

/// Git sets some for its hooks, with which any later command would work on that repository.
void drop_git_variables();

}  // namespace teamtune
