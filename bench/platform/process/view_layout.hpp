#pragma once

// What teamtune, its agent on other hosts and the libraries in bench/tool/view agree on.
//
// A run's view of the files is the real tree with the run's own folder laid over it. That folder holds
//   new/PATH    what the run has made or rewritten at PATH, which hides whatever else is there
//   gone/PATH   an empty file for each original that the run has removed, which also hides all that was below it

namespace teamtune::view {

/// Its value is a list of rules, each a letter and a text, and each ended by a colon. In a text, % and the two capital
/// hex digits of a byte stand for that byte. A teamtune inside another's command adds its rules at the end.
inline constexpr char rules_variable[] = "TEAMTUNE_RUN";

enum Rule : char {
  /// The library that reads these rules, as LD_PRELOAD names it, and the folder that LD_LIBRARY_PATH then needs, if
  /// any.
  library_name = 'L',
  library_folder = 'D',
  /// All of teamtune's libraries in LD_PRELOAD.
  preloads = 'Q',
  /// The program that starts a launcher's daemon or task on another host.
  agent_program = 'A',
  /// A variable that every rank must get. As NAME=VALUE, it is also put back where the environment has been cleared.
  carried_variable = 'V',
  /// As "RANKS NAME=VALUE", the one variable whose value is for jobs of that size on several nodes. With 0, for any job
  /// on one.
  layout_variable = 'R',
  /// A table that every rank must be able to read.
  needed_table = 'T',
  /// Where the hosts tell teamtune of themselves. Every rank must see it.
  hosts_folder = 'H',
  /// That the agent is to end what the run leaves on its host.
  guarded = 'G',
  /// A folder of the run's. The first serves every path that no other does.
  run_folder = 'F',
  /// The latest folder serves what is below this path: a file system's root, or a folder that each node has for itself.
  served_mount = 'M',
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

// How the names in the hosts' folder start.
/// A command that runs its further words on hosts of the run. A null byte ends each word.
inline constexpr char way_note[] = "way-";
/// For each host, a line "LAUNCH RANK SIZE" from each process of a rank.
inline constexpr char ranks_note[] = "ranks-";
/// One for each agent that a remote shell has started, until all below it has ended. teamtune adds one of the next two
/// letters when the run is over, and the agent then adds the third.
inline constexpr char busy_note[] = "busy-";
inline constexpr char wait_for_work = 'w';
inline constexpr char kill_at_once = 'k';
inline constexpr char understood = 'u';
/// For each host that has folders of the run's: their paths, each ended by a null byte.
inline constexpr char folders_note[] = "folders-";
/// For each host, a folder like a run's, with what the run has written there.
inline constexpr char collected_folder[] = "files-";

/// How a rank starts the line with which it gives up, and its exit status then.
inline constexpr char unseen_error[] = "teamtune: error: host ";
inline constexpr int unseen_status = 126;

inline constexpr char agent_name[] = "teamtune_agent";
/// The agent's first argument. Variables follow, spelt as a rule's text is, and then "--" and a command.
inline constexpr char start_daemon[] = "daemon";
inline constexpr char start_task[] = "task";
/// These take no command. They only answer; remove the run's folders, after moving their files to the hosts' folder or
/// not; and give the host those of the files that are new to it.
inline constexpr char just_answer[] = "answer";
inline constexpr char collect_files[] = "collect";
inline constexpr char discard_files[] = "discard";
inline constexpr char publish_files[] = "publish";

}  // namespace teamtune::view
