#include "history/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <ranges>
#include <set>
#include <teamtune/errors.hpp>

#include "compare/comparison.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

using CommitTimes = std::span<const CommitTime>;

// The times from before a commit.
CommitTimes before(CommitTimes times, std::size_t commit) {
  return {times.begin(), std::ranges::lower_bound(times, commit, {}, &CommitTime::commit)};
}

// For each set-up, how many commits of the history count as seen. One that lags behind the others has news too, until
// they have moved on twice.
std::vector<std::size_t> seen_by_set_up(const OrderedLaunches& ordered, const SetUps& set_ups,
                                        std::optional<std::size_t> seen) {
  const std::size_t commits = ordered.commits.size();
  const std::string& before_newest = ordered.launches[commits - std::min<std::size_t>(commits, 2)].front().added;
  std::vector<std::size_t> all;
  all.reserve(set_ups.all.size());
  for (const SetUp& set_up : set_ups.all) {
    const bool is_recent = set_up.last_commit + 1 == commits || set_up.last_added > before_newest;
    all.push_back(seen.value_or(is_recent ? set_up.last_commit : commits));
  }
  return all;
}

// Of each track, as they look after so many commits for each set-up.
std::vector<Course> courses_after(const Timeline& timeline, const std::vector<std::size_t>& commits) {
  std::vector<std::vector<CommitTimes>> suites(timeline.set_ups.size());
  double tests = 0;
  for (const Track& track : timeline.tracks)
    tests +=
        suites[track.set_up].emplace_back(before(track.times, commits[track.set_up])).size() >= fewest_commits ? 1 : 0;
  // The tracks are in the order of their set-ups.
  std::vector<Course> courses;
  for (const auto& suite : suites) {
    std::ranges::move(find_changes(suite, timeline.threshold, false_alarm_rate / std::max(1.0, tests)),
                      std::back_inserter(courses));
  }
  return courses;
}

// One more commit can move a step a little, or show it to be a drift. A drift is news again each time that it doubles.
bool is_same_change(const TrackChange& found, const TrackChange& seen, double threshold) {
  const auto doublings = [&](const TrackChange& one) {
    return std::floor(std::log2(std::abs(std::log(one.change.ratio.value)) / std::log1p(threshold)));
  };
  return (seen.change.ratio.value > 1) == (found.change.ratio.value > 1) && seen.good_commit < found.bad_commit &&
         found.good_commit < seen.bad_commit && (!found.change.is_drift || doublings(found) <= doublings(seen));
}

TrackChange track_change(const Track& track, std::size_t number, const Change& change) {
  const CommitTime& good = track.times[change.good];
  const CommitTime& bad = track.times[change.bad];
  TrackChange found{
      .track = number,
      .change = change,
      .commit = track.times[change.first].commit,
      .good_commit = good.commit,
      .bad_commit = bad.commit,
      .note = what_changed({good.kernel_launches, bad.kernel_launches}, change.ratio.value, good.details, bad.details)};
  if (track.minor) found.note += (found.note.empty() ? "" : "; ") + std::string("a small part of the program");
  return found;
}

void list_changes(Timeline& timeline, const std::vector<std::size_t>& seen_commits) {
  auto at_the_time = std::async([&] { return courses_after(timeline, seen_commits); });
  std::vector<Course> courses = courses_after(timeline, std::vector(seen_commits.size(), timeline.commits.size()));
  const std::vector<Course> earlier = at_the_time.get();
  // What one set-up has shown is no news on the next.
  std::map<std::string_view, std::vector<TrackChange>> seen;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    for (const Change& change : earlier[i].changes)
      seen[timeline.tracks[i].name].push_back(track_change(timeline.tracks[i], i, change));
  }
  for (std::size_t i = 0; i < courses.size(); ++i) {
    Track& track = timeline.tracks[i];
    track.course = std::move(courses[i]);
    // With fewer tracks to share the risk, a track without new times could seem to have news.
    const bool has_new_times = track.times.back().commit >= seen_commits[track.set_up];
    for (const Change& change : track.course.changes) {
      TrackChange& found = timeline.changes.emplace_back(track_change(track, i, change));
      found.is_new = has_new_times && std::ranges::none_of(seen[track.name], [&](const TrackChange& other) {
                       return is_same_change(found, other, timeline.threshold);
                     });
      found.fails = found.is_new && change.ratio.value > 1 && !track.minor && !may_trade_time(track.subject);
    }
    for (const Change& change : track.course.unconfirmed) {
      if (has_new_times || track.times.back().commit + 1 == timeline.commits.size())
        timeline.unconfirmed.push_back(track_change(track, i, change));
    }
  }
  for (auto* list : {&timeline.changes, &timeline.unconfirmed})
    std::ranges::stable_sort(*list, {},
                             [](const TrackChange& one) { return std::pair(one.commit, -one.change.ratio.value); });
}

std::optional<double> ratio_across(const Timeline& timeline, const MachineChange& change) {
  constexpr std::size_t nearest = 5;
  const auto middle = [](CommitTimes times) {
    std::vector<double> seconds;
    std::ranges::transform(times, std::back_inserter(seconds), &CommitTime::seconds);
    return median(seconds);
  };
  std::map<std::string_view, double> old_seconds;
  std::vector<double> ratios;
  for (const Track& track : timeline.tracks) {
    if (const CommitTimes old = before(track.times, change.commit + 1);
        track.set_up == change.from_set_up && !old.empty())
      old_seconds[track.name] = middle(old.last(std::min(nearest, old.size())));
    if (track.set_up == change.to_set_up && old_seconds.contains(track.name))
      ratios.push_back(middle(CommitTimes(track.times).first(std::min(nearest, track.times.size()))) /
                       old_seconds[track.name]);
  }
  return ratios.empty() ? std::nullopt : std::optional(median(ratios));
}

// A set-up is held against the latest of the earlier ones that are most like it.
void list_machine_changes(Timeline& timeline) {
  for (std::size_t to = 0; to < timeline.set_ups.size(); ++to) {
    const SetUp& set_up = timeline.set_ups[to];
    std::optional<std::pair<bool, std::size_t>> least;
    MachineChange change{.commit = set_up.first_commit, .to_set_up = to};
    for (std::size_t from = 0; timeline.set_ups[from].first_commit < set_up.first_commit; ++from) {
      const SetUp& other = timeline.set_ups[from];
      const std::pair distance(other.machine_name != set_up.machine_name,
                               differences(other.facts, set_up.facts).size());
      if (least && distance > *least) continue;
      least = distance;
      change.from_set_up = from;
    }
    if (!least) continue;
    change.ratio = ratio_across(timeline, change);
    timeline.machine_changes.push_back(change);
  }
}

void list_failures(Timeline& timeline, const std::vector<LastingFailure>& failures,
                   const std::vector<std::size_t>& seen) {
  std::set<std::string> texts;
  for (const LastingFailure& failure : failures) {
    const SetUp& set_up = timeline.set_ups[failure.set_up];
    const bool is_new = failure.first_commit >= seen[failure.set_up] && failure.first_commit > set_up.first_commit;
    if (is_new && std::ranges::count(timeline.new_failures, failure.name) == 0)
      timeline.new_failures.push_back(failure.name);
    if (is_new || set_up.last_commit + 1 == timeline.commits.size()) texts.insert(failure.name + ": " + failure.cause);
  }
  if (!texts.empty())
    timeline.notes.push_back("failing at the newest commit: " + in_a_list({texts.begin(), texts.end()}, "and", 3));
}

}  // namespace

bool Timeline::has_news_that_fails() const {
  return !new_failures.empty() || std::ranges::any_of(changes, &TrackChange::fails);
}

Timeline make_timeline(OrderedLaunches ordered, const NameFilter& wanted, double threshold,
                       std::optional<std::size_t> seen_commits) {
  const SetUps set_ups = set_ups_of(ordered);
  const std::vector<std::size_t> seen = seen_by_set_up(ordered, set_ups, seen_commits);
  Timeline timeline{.commits = ordered.commits, .set_ups = set_ups.all, .tracks = {}, .threshold = threshold};
  for (const auto& launches : ordered.launches) timeline.launches += launches.size();
  if (ordered.left_out > 0) {
    timeline.notes.push_back(fmt::format("left out: {} off this branch's line of first parents; --branch names another",
                                         counted(ordered.left_out, "commit")));
  }
  Tracks tracks = tracks_of(std::move(ordered), set_ups, wanted);
  timeline.tracks = std::move(tracks.all);
  if (timeline.tracks.empty()) throw InputError("no benchmark that is asked for has a time in this history");
  list_failures(timeline, tracks.failures, seen);
  constexpr std::size_t commits_for_step = 6;
  if (std::ranges::all_of(timeline.tracks, [](const Track& track) { return track.times.size() < commits_for_step; }))
    timeline.notes.emplace_back("a step takes three commits on each side, on one set-up, and no benchmark has six yet");
  list_changes(timeline, seen);
  list_machine_changes(timeline);
  return timeline;
}

}  // namespace teamtune
