#include "history/set_ups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace teamtune {
namespace {

constexpr std::array changeable_facts{host_fact, command_fact};

// The commits at which one kind of machine had each value of a fact.
class Sightings {
 public:
  void add(const std::string& value, std::size_t commit) {
    commits_[value].insert(turns_.try_emplace(commit, turns_.size()).first->second);
  }

  bool lasts(const std::string& value) const {
    constexpr std::size_t few_values = 4;
    constexpr std::size_t least_commits = 5;
    constexpr std::size_t longest_mean_gap = 4;
    const std::set<std::size_t>& own = commits_.at(value);
    return commits_.size() <= few_values ||
           (own.size() >= least_commits && *own.rbegin() - *own.begin() < longest_mean_gap * own.size());
  }

 private:
  /// The number of each commit among those of this kind of machine.
  std::map<std::size_t, std::size_t> turns_;
  std::map<std::string, std::set<std::size_t>> commits_;
};

std::string kind_of_machine(const StoredLaunch& launch) {
  Settings facts = launch.results.machine;
  for (const char* fact : changeable_facts) facts.erase(fact);
  return launch.machine_name + '\n' + facts.key();
}

void label(SetUp& set_up, const std::vector<SetUp>& all) {
  std::set<std::string> telling;
  for (const SetUp& other : all) {
    if (other.machine_name != set_up.machine_name) continue;
    for (const auto& [fact, before, after] : differences(set_up.facts, other.facts)) telling.insert(fact);
  }
  std::vector<std::string> parts;
  if (!set_up.machine_name.empty()) parts.push_back(set_up.machine_name);
  for (const auto& [fact, value] : set_up.facts) {
    if (telling.contains(fact)) parts.push_back(fact + ' ' + value.text());
  }
  set_up.label = parts.empty() && all.size() > 1 ? "any other" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::vector<std::array<std::string, 3>> differences(const Settings& before, const Settings& after) {
  Settings both = before;
  both.update(after);
  std::vector<std::array<std::string, 3>> all;
  for (const auto& [fact, value] : both) {
    const char* absent =
        fact == metric_fact ? "real_time" : (std::ranges::count(changeable_facts, fact) > 0 ? "others" : "none");
    if (before.text_or(fact, absent) != after.text_or(fact, absent))
      all.push_back({fact, before.text_or(fact, absent), after.text_or(fact, absent)});
  }
  return all;
}

SetUps set_ups_of(const OrderedLaunches& ordered) {
  std::map<std::string, std::map<std::string, Sightings>> sightings;
  for (std::size_t commit = 0; commit < ordered.launches.size(); ++commit) {
    for (const StoredLaunch& launch : ordered.launches[commit]) {
      auto& of_kind = sightings[kind_of_machine(launch)];
      for (const char* fact : changeable_facts) of_kind[fact].add(launch.results.machine.text_or(fact, ""), commit);
    }
  }
  SetUps set_ups;
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  for (std::size_t commit = 0; commit < ordered.launches.size(); ++commit) {
    set_ups.numbers.emplace_back();
    for (const StoredLaunch& launch : ordered.launches[commit]) {
      Settings facts = launch.results.machine;
      for (const auto& [fact, seen] : sightings[kind_of_machine(launch)]) {
        if (!seen.lasts(facts.text_or(fact, ""))) facts.erase(fact);
      }
      const auto [number, is_new] = numbers.try_emplace({launch.machine_name, facts.key()}, numbers.size());
      if (is_new) set_ups.all.push_back({.machine_name = launch.machine_name, .facts = facts, .first_commit = commit});
      set_ups.numbers.back().push_back(number->second);
      SetUp& own = set_ups.all[number->second];
      if (std::exchange(own.last_commit, commit) != commit || is_new) own.last_added = launch.added;
    }
  }
  for (SetUp& set_up : set_ups.all) label(set_up, set_ups.all);
  return set_ups;
}

}  // namespace teamtune
