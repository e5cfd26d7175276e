#include "history/commit_order.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <optional>
#include <set>

#include "support/grouping.hpp"

namespace teamtune {
namespace {

// ISO 8601, or as earlier versions of Google Benchmark write it.
std::optional<double> seconds_of_date(const std::string& date) {
  for (const char* form : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y/%m/%d-%H:%M:%S", "%Y-%m-%d"}) {
    std::tm parts{};
    const char* rest = ::strptime(date.c_str(), form, &parts);
    if (rest == nullptr) continue;
    char* zone = const_cast<char*>(rest);  // NOLINT(*-const-cast): strtod's signature
    const double fraction = *rest == '.' ? std::strtod(rest, &zone) : 0;
    const double offset = ::strptime(zone, " %z", &parts) != nullptr ? static_cast<double>(parts.tm_gmtoff) : 0;
    return static_cast<double>(::timegm(&parts)) + fraction - offset;
  }
  return std::nullopt;
}

// The date of a commit's first launch, and when that was added, which also stands in for a missing date.
using Launched = std::pair<double, double>;

struct StoredCommit {
  Commit commit;
  std::vector<StoredLaunch> launches;
  /// The commit's, or else that of its first launch.
  double date;
  Launched launched;
};

StoredCommit stored_commit(std::vector<StoredLaunch> launches) {
  std::ranges::stable_sort(launches, {}, &StoredLaunch::added);
  Commit commit = launches.front().commit;
  double launched = HUGE_VAL;
  const double added = seconds_of_date(launches.front().added).value_or(0);
  for (const StoredLaunch& launch : launches) {
    if (commit.date.empty()) commit = launch.commit;
    launched = std::min(launched, seconds_of_date(launch.results.date).value_or(added));
  }
  const double date = seconds_of_date(commit.date).value_or(launched);
  return {.commit = commit, .launches = std::move(launches), .date = date, .launched = {launched, added}};
}

// A launch that was added outside the repository may have a short hash.
void complete_hash(std::string& name, const std::vector<std::string>& hashes) {
  constexpr std::size_t shortest = 7;
  const auto found = std::ranges::lower_bound(hashes, name);
  const auto matches = [&](auto hash) { return hash != hashes.end() && hash->starts_with(name); };
  if (name.size() >= shortest && matches(found) && !matches(found + 1)) name = *found;
}

std::vector<Commit> line_for(const std::vector<StoredCommit>& stored, const Ancestry& ancestry) {
  std::set<std::string_view> names;
  for (const StoredCommit& one : stored) names.insert(one.commit.name);
  const auto count_stored = [&](const std::vector<Commit>& commits) {
    return std::ranges::count_if(commits, [&](const Commit& commit) { return names.contains(commit.name); });
  };
  std::vector<Commit> best = ancestry.tip.empty() ? std::vector<Commit>() : ancestry.line_to(ancestry.tip);
  if (ancestry.is_tip_chosen || count_stored(best) > 0) return best;
  best.clear();
  // Each takes a call of git.
  int lines_left = 20;
  std::set<std::string> passed;
  for (const std::string& hash : ancestry.hashes) {
    if (!names.contains(hash) || passed.contains(hash) || lines_left-- <= 0) continue;
    std::vector<Commit> line = ancestry.line_to(hash);
    for (const Commit& commit : line) passed.insert(commit.name);
    if (count_stored(line) > count_stored(best)) best = std::move(line);
  }
  return best;
}

}  // namespace

OrderedLaunches in_commit_order(std::vector<StoredLaunch> launches, const Ancestry& ancestry) {
  std::vector<std::string> hashes = ancestry.hashes;
  std::ranges::sort(hashes);
  for (StoredLaunch& launch : launches) complete_hash(launch.commit.name, hashes);
  std::vector<StoredCommit> stored;
  for (auto& group : grouped(std::move(launches), [](const StoredLaunch& launch) { return launch.commit.name; }))
    stored.push_back(stored_commit(std::move(group)));
  std::ranges::stable_sort(stored, {}, [](const StoredCommit& one) { return std::pair(one.date, one.launched); });

  const std::vector<Commit> line = line_for(stored, ancestry);
  std::map<std::string_view, std::size_t> places;
  // They never go down, whatever the committers' clocks said.
  std::vector<double> dates;
  for (const Commit& commit : line) {
    places[commit.name] = dates.size();
    dates.push_back(std::max(seconds_of_date(commit.date).value_or(0), dates.empty() ? -HUGE_VAL : dates.back()));
  }

  // When a commit of the line, or any later one, was first launched.
  std::vector<Launched> launched(line.size(), {HUGE_VAL, HUGE_VAL});
  for (const StoredCommit& one : stored) {
    if (places.contains(one.commit.name)) launched[places[one.commit.name]] = one.launched;
  }
  for (std::size_t i = line.size(); i-- > 1;) launched[i - 1] = std::min(launched[i - 1], launched[i]);

  OrderedLaunches ordered;
  // By the first commit of the line that is not before it, and then whether it is that one.
  std::multimap<std::pair<std::size_t, bool>, StoredCommit*> in_order;
  for (StoredCommit& one : stored) {
    if (const auto place = places.find(one.commit.name); place != places.end()) {
      one.commit = line[place->second];
      in_order.emplace(std::pair(place->second, true), &one);
      continue;
    }
    const std::size_t next = one.commit.date.empty()
                                 ? std::ranges::lower_bound(launched, one.launched) - launched.begin()
                                 : std::ranges::lower_bound(dates, one.date) - dates.begin();
    // A commit that git once knew, from a time that the line covers, was on a branch that is gone.
    const bool is_elsewhere = std::ranges::binary_search(hashes, one.commit.name) ||
                              (!one.commit.date.empty() && next > 0 && next < dates.size());
    if (is_elsewhere) {
      ++ordered.left_out;
    } else {
      in_order.emplace(std::pair(next, false), &one);
    }
  }
  for (const auto& [place, one] : in_order) {
    ordered.commits.push_back(one->commit);
    ordered.launches.push_back(std::move(one->launches));
  }
  return ordered;
}

}  // namespace teamtune
