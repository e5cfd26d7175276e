#include "compare/programs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace teamtune {

std::vector<std::string> tell_programs_apart(std::array<std::vector<LaunchResults>, 2>& sides) {
  std::array<std::set<std::string>, 2> programs;
  std::map<std::string, std::array<std::set<std::string>, 2>> programs_by_name;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const LaunchResults& launch : sides.at(side)) {
      if (launch.program.empty()) continue;
      programs.at(side).insert(launch.program);
      for (const Observation& observed : launch.observations)
        programs_by_name[observed.name].at(side).insert(launch.program);
    }
  }
  std::erase_if(programs_by_name,
                [](const auto& entry) { return entry.second[0].size() < 2 && entry.second[1].size() < 2; });
  if (programs_by_name.empty()) return {};

  const auto is_on_both_sides = [&](const std::string& name) {
    return programs[0].contains(name) && programs[1].contains(name);
  };
  std::vector<std::string> warnings;
  std::set<std::string> shared;
  for (const auto& [name, having] : programs_by_name) {
    if (std::ranges::any_of(having[0], is_on_both_sides) && std::ranges::any_of(having[1], is_on_both_sides)) {
      shared.insert(name);
    } else if (warnings.empty()) {
      warnings.push_back(fmt::format(
          "the programs {} each have a benchmark '{}', and are taken for launches of one; if they are not, compare "
          "them one by one",
          fmt::join(having.at(having[0].size() > 1 ? 0 : 1), ", "), name));
    }
  }
  for (auto& launches : sides) {
    for (LaunchResults& launch : launches) {
      for (Observation& observed : launch.observations) {
        if (shared.contains(observed.name)) observed.name = launch.program + ": " + observed.name;
      }
    }
  }
  return warnings;
}

}  // namespace teamtune
