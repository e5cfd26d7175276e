#pragma once

// One file of a history: a launch, and the commit and machine that it is kept under.

#include <string>
#include <string_view>

#include "compare/launch_results.hpp"

namespace teamtune {

inline constexpr const char* history_format = "teamtune-history";
/// A fact of the machine, unless the times are real time.
inline constexpr const char* metric_fact = "metric";

struct Commit {
  /// Its full hash, or what the user calls it.
  std::string name;
  /// These two come from git, and are otherwise empty.
  std::string date{};
  std::string subject{};
};

/// A hash is cut to ten digits.
inline std::string short_commit_name(const std::string& name) {
  const bool is_hash = name.size() >= 40 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? name.substr(0, 10) : name;
}

struct StoredLaunch {
  Commit commit;
  /// The user's name for the machine, if any.
  std::string machine_name;
  std::string added;
  LaunchResults results;
};

std::string encode_stored_launch(const StoredLaunch& launch);
/// Throws InputError.
StoredLaunch decode_stored_launch(std::string_view text);

}  // namespace teamtune
