#pragma once

// What teamtune and the library in bench/tool/view agree on.
//
// A run's view of the files is the real tree with the run's own folder laid over it. That folder holds
//   new/PATH    what the run has made or rewritten at PATH, which hides whatever else is there
//   gone/PATH   an empty file for each original that the run has removed, which also hides all that was below it

namespace teamtune::view {

/// Its value is a list of rules, each a letter and a text, and each ended by a colon. In a text, % and the two capital
/// hex digits of a byte stand for that byte.
inline constexpr char rules_variable[] = "TEAMTUNE_FILES";

enum Rule : char {
  /// The library, as LD_PRELOAD names it, and the folder that LD_LIBRARY_PATH then needs, if any.
  library_name = 'L',
  library_folder = 'D',
  /// A folder of the run's. The first serves every path that no other does.
  run_folder = 'F',
  /// The latest folder serves what is below this path.
  served_path = 'U',
  /// The run uses the real thing at and below this path, and at each path that starts with this text.
  shared_path = 'P',
  shared_prefix = 'N',
  /// A shared file that no listing shows, so that a script which empties its folder does not remove it.
  unlisted_path = 'J',
};

/// How the name of the folder above a run's starts. No listing shows one.
inline constexpr char folder_prefix[] = ".teamtune-files-";
inline constexpr char written_tree[] = "/new";
inline constexpr char removed_tree[] = "/gone";
/// In the first folder: a program that was not started, a null byte, and why.
inline constexpr char refusal_note[] = "/refused";

}  // namespace teamtune::view
