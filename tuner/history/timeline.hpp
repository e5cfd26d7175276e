#pragma once

// All that a history shows.

#include <optional>
#include <string>
#include <vector>

#include "history/tracks.hpp"

namespace teamtune {

/// One step or drift. Commits are given by their places in the history.
struct TrackChange {
  std::size_t track = 0;
  Change change;
  std::size_t commit = 0;
  std::size_t good_commit = 0;
  std::size_t bad_commit = 0;
  /// It did not show yet at the commit that counts as seen.
  bool is_new = false;
  /// It is new, slower, and large enough a part of its program.
  bool fails = false;
  std::string note{};
};

/// As in "faster" or "new drift".
std::string change_word(const TrackChange& found);

struct MachineChange {
  std::size_t commit = 0;
  std::size_t from_set_up = 0;
  std::size_t to_set_up = 0;
  /// New times over old, in the median benchmark. None when they share no benchmark.
  std::optional<double> ratio{};
};

struct Timeline {
  std::vector<Commit> commits;
  std::vector<SetUp> set_ups;
  std::vector<Track> tracks;
  std::size_t launches = 0;
  double threshold = 0;
  /// These are in the order of their commits, and the worst first within one.
  std::vector<TrackChange> changes{};
  std::vector<TrackChange> unconfirmed{};
  std::vector<MachineChange> machine_changes{};
  /// Benchmarks that have started to fail since the commit that counts as seen, and still do.
  std::vector<std::string> new_failures{};
  std::vector<std::string> notes{};

  bool has_news_that_fails() const;

  std::string short_name(std::size_t commit) const { return short_commit_name(commits[commit].name); }
  /// As in "1.12x (1.10 to 1.14), from 41.0 us to 45.9 us", then the commits that it may be at, and its note.
  std::string account(const TrackChange& found) const;
  /// As in "compiler GCC 12 -> GCC 13; times are 0.93x".
  std::string account(const MachineChange& found) const;
  /// How much there is, and then what was found.
  std::array<std::string, 2> summary() const;
};

/// The first `seen_commits` count as seen; by default, all but each set-up's newest. Throws InputError when no
/// benchmark has a time.
Timeline make_timeline(OrderedLaunches ordered, const NameFilter& wanted, double threshold,
                       std::optional<std::size_t> seen_commits);

/// Without `with_all_rows`, only the worst few of each commit.
std::string timeline_text(const Timeline& timeline, bool with_all_rows);
std::string timeline_json(const Timeline& timeline);

}  // namespace teamtune
