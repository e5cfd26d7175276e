#pragma once

// One profiled run, and the three ways in which it is shown.

#include <algorithm>
#include <teamtune/profile_page.hpp>

#include "output/profile/gathered.hpp"
#include "output/profile/launch_ways.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

struct Profile {
  CommandLine command;
  Exit exit;
  Gathered gathered;
  LaunchWays ways;
  /// The library that this teamtune was built with.
  std::string our_mpi;
  /// Where it is kept.
  std::string folder;

  /// Empty when the program made no MPI call.
  std::string its_mpi() const;
  /// Whether threads or processes of one rank worked at once, so that their times add up to more than the run.
  bool has_overlap() const { return std::max(gathered.kernel_seconds(), gathered.call_seconds()) >= exit.seconds; }
};

/// Who waits for whom.
struct Lateness {
  explicit Lateness(const Profile& profile);

  /// Of the rank that waits most.
  int waiting_rank = 0;
  double seconds = 0;
  bool matters = false;
  /// Those that are outside MPI for longer than it by half of that, the latest first. None when the ranks take turns.
  std::vector<int> late_ranks;

  /// The same for the wait at the end of the run.
  int first_done_rank = 0;
  double seconds_at_end = 0;
  bool matters_at_end = false;

  /// As in "rank 1 waits for rank 0".
  std::string text() const;
};

/// What to do next, the most promising first.
std::vector<ProfileStep> next_steps(const Profile& profile);

ProfilePage page_of(const Profile& profile);
std::string terminal_text(const ProfilePage& page, bool with_all_rows);
/// profile.json
std::string profile_json(const Profile& profile, const ProfilePage& page);

}  // namespace teamtune
