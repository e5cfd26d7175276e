#pragma once

#include <string>
#include <vector>

#include "compare/name_filter.hpp"
#include "history/changes.hpp"
#include "history/set_ups.hpp"

namespace teamtune {

/// The times of one benchmark on one set-up.
struct Track {
  std::string name;
  std::size_t set_up = 0;
  Subject subject = Subject::benchmark;
  /// At its latest commit.
  bool minor = false;
  /// In the order of their commits. There is at least one.
  std::vector<CommitTime> times{};
  Course course{};
};

/// A benchmark that fails at its set-up's newest commit, and at each from `first_commit` on.
struct LastingFailure {
  std::string name;
  std::string cause;
  std::size_t set_up = 0;
  std::size_t first_commit = 0;
};

struct Tracks {
  std::vector<Track> all;
  std::vector<LastingFailure> failures;
};

/// A kernel goes by its latest label. A name that several programs of one commit have gets the program's in front.
Tracks tracks_of(OrderedLaunches ordered, const SetUps& set_ups, const NameFilter& wanted);

}  // namespace teamtune
