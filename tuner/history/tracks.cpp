#include "history/tracks.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "compare/programs.hpp"
#include "compare/recorded_sides.hpp"

namespace teamtune {
namespace {

// The launches of one set-up, by commit.
using LaunchesByCommit = std::map<std::size_t, std::vector<LaunchResults>>;

void follow_renamed_kernels(LaunchesByCommit& launches) {
  std::vector<LaunchResults> later;
  for (auto& [commit, own] : launches | std::views::reverse) {
    if (!own.front().is_profile()) continue;
    if (!later.empty()) pair_renamed_kernels(own, later);
    later = own;
  }
}

void name_programs_where_needed(LaunchesByCommit& launches) {
  std::unordered_set<std::string> shared;
  for (auto& [commit, own] : launches) {
    shorten_programs(own);
    std::unordered_map<std::string_view, std::string_view> programs;
    for (const LaunchResults& launch : own) {
      // A profile's command is a fact of its set-up, if it lasts.
      if (own.size() == 1 || launch.program.empty() || launch.is_profile()) continue;
      for (const Observation& row : launch.observations) {
        if (programs.try_emplace(row.name, launch.program).first->second != launch.program) shared.insert(row.name);
      }
    }
  }
  for (auto& [commit, own] : launches) {
    for (LaunchResults& launch : own) {
      for (Observation& row : launch.observations) {
        if (!shared.empty() && shared.contains(row.name)) row.name = launch.program + ": " + row.name;
      }
    }
  }
}

CommitTime commit_time(std::size_t commit, const std::vector<const Observation*>& rows) {
  CommitTime time{.commit = commit, .launches = rows.size(), .details = rows.back()->details};
  std::vector<double> seconds;
  for (const Observation* row : rows) {
    seconds.push_back(row->seconds);
    time.repetition_variance += row->repetition_variance / static_cast<double>(rows.size());
    time.kernel_launches += row->kernel_launches / static_cast<double>(rows.size());
  }
  time.seconds = median(seconds);
  return time;
}

class TrackMaker {
 public:
  TrackMaker(const NameFilter& wanted, std::size_t newest_commit) : wanted_(wanted), newest_commit_(newest_commit) {}

  void add(std::size_t set_up, const LaunchesByCommit& launches) {
    std::unordered_map<std::string_view, std::size_t> numbers;
    for (const auto& [commit, own] : launches) {
      std::map<std::size_t, std::vector<const Observation*>> rows;
      for (const LaunchResults& launch : own) {
        for (const Observation& row : launch.observations) {
          if (row.seconds == 0) {
            if (commit == newest_commit_ && !row.skipped && wanted_(row.name))
              failures_.insert(row.name + ": " + row.cause);
            continue;
          }
          const auto [number, is_new] = numbers.try_emplace(row.name, unwanted);
          if (is_new && wanted_(row.name)) {
            number->second = tracks_.size();
            tracks_.push_back({.name = row.name, .set_up = set_up, .subject = row.subject});
          }
          if (number->second != unwanted) rows[number->second].push_back(&row);
        }
      }
      for (const auto& [number, of_track] : rows) {
        tracks_[number].times.push_back(commit_time(commit, of_track));
        tracks_[number].minor = std::ranges::all_of(of_track, &Observation::minor);
      }
    }
  }

  Tracks result() && { return {.all = std::move(tracks_), .failures = {failures_.begin(), failures_.end()}}; }

 private:
  static constexpr std::size_t unwanted = SIZE_MAX;

  const NameFilter& wanted_;
  std::size_t newest_commit_;
  std::vector<Track> tracks_;
  std::set<std::string> failures_;
};

}  // namespace

Tracks tracks_of(OrderedLaunches ordered, const SetUps& set_ups, const NameFilter& wanted) {
  std::vector<LaunchesByCommit> by_set_up(set_ups.all.size());
  for (std::size_t commit = 0; commit < ordered.launches.size(); ++commit) {
    for (std::size_t i = 0; i < ordered.launches[commit].size(); ++i)
      by_set_up[set_ups.numbers[commit][i]][commit].push_back(std::move(ordered.launches[commit][i].results));
  }
  TrackMaker maker(wanted, ordered.commits.size() - 1);
  for (std::size_t set_up = 0; set_up < by_set_up.size(); ++set_up) {
    LaunchesByCommit launches = std::move(by_set_up[set_up]);
    follow_renamed_kernels(launches);
    name_programs_where_needed(launches);
    maker.add(set_up, launches);
  }
  return std::move(maker).result();
}

}  // namespace teamtune
