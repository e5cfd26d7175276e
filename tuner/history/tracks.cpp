#include "history/tracks.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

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

void add_tracks(std::size_t set_up, const LaunchesByCommit& launches, const NameFilter& wanted,
                std::vector<Track>& tracks) {
  constexpr std::size_t unwanted = SIZE_MAX;
  std::unordered_map<std::string_view, std::size_t> numbers;
  for (const auto& [commit, own] : launches) {
    std::map<std::size_t, std::vector<const Observation*>> rows;
    for (const LaunchResults& launch : own) {
      for (const Observation& row : launch.observations) {
        if (row.seconds == 0) continue;
        const auto [number, is_new] = numbers.try_emplace(row.name, unwanted);
        if (is_new && wanted(row.name)) {
          number->second = tracks.size();
          tracks.push_back({.name = row.name, .set_up = set_up, .subject = row.subject});
        }
        if (number->second != unwanted) rows[number->second].push_back(&row);
      }
    }
    for (const auto& [number, of_track] : rows) {
      tracks[number].times.push_back(commit_time(commit, of_track));
      tracks[number].minor = std::ranges::all_of(of_track, &Observation::minor);
    }
  }
}

void add_failures(std::size_t set_up, const LaunchesByCommit& launches, const NameFilter& wanted,
                  std::vector<LastingFailure>& all) {
  std::map<std::string, LastingFailure> failing;
  for (const auto& [commit, own] : launches) {
    const auto earlier = std::exchange(failing, {});
    for (const LaunchResults& launch : own) {
      for (const Observation& row : launch.observations) {
        if (row.seconds > 0 || row.skipped || (row.name != command_row && !wanted(row.name))) continue;
        failing[row.name] = {.name = row.name,
                             .cause = row.cause,
                             .set_up = set_up,
                             .first_commit = earlier.contains(row.name) ? earlier.at(row.name).first_commit : commit};
      }
    }
  }
  std::ranges::copy(failing | std::views::values, std::back_inserter(all));
}

}  // namespace

Tracks tracks_of(OrderedLaunches ordered, const SetUps& set_ups, const NameFilter& wanted) {
  std::vector<LaunchesByCommit> by_set_up(set_ups.all.size());
  for (std::size_t commit = 0; commit < ordered.launches.size(); ++commit) {
    for (std::size_t i = 0; i < ordered.launches[commit].size(); ++i)
      by_set_up[set_ups.numbers[commit][i]][commit].push_back(std::move(ordered.launches[commit][i].results));
  }
  Tracks tracks;
  for (std::size_t set_up = 0; set_up < by_set_up.size(); ++set_up) {
    LaunchesByCommit launches = std::move(by_set_up[set_up]);
    follow_renamed_kernels(launches);
    name_programs_where_needed(launches);
    add_tracks(set_up, launches, wanted, tracks.all);
    add_failures(set_up, launches, wanted, tracks.failures);
  }
  return tracks;
}

}  // namespace teamtune
