#include "compare/programs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace teamtune {
namespace {

// The last `parts` of a path.
std::string path_end(const std::string& program, std::size_t parts) {
  std::string path = std::filesystem::path(program).lexically_normal();
  std::size_t start = path.size();
  for (; parts > 0 && start != std::string::npos; --parts)
    start = start == 0 ? std::string::npos : path.find_last_of("/\\", start - 1);
  return path.substr(start + 1);
}

}  // namespace

void shorten_programs(std::vector<LaunchResults>& launches) {
  std::map<std::string, std::set<std::string>> by_file_name;
  for (const LaunchResults& launch : launches)
    by_file_name[path_end(launch.program, 1)].insert(path_end(launch.program, std::string::npos));
  std::map<std::string, std::size_t> parts_needed;
  for (const auto& [name, paths] : by_file_name) {
    std::size_t& parts = parts_needed[name];
    for (std::set<std::string> ends; ends.size() < paths.size();) {
      ++parts;
      ends.clear();
      for (const std::string& path : paths) ends.insert(path_end(path, parts));
    }
  }
  for (LaunchResults& launch : launches)
    launch.program = path_end(launch.program, parts_needed[path_end(launch.program, 1)]);
}

std::vector<std::string> tell_programs_apart(std::array<std::vector<LaunchResults>, 2>& sides) {
  std::array<std::set<std::string>, 2> programs;
  std::map<std::string, std::array<std::set<std::string>, 2>> programs_by_name;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    shorten_programs(sides.at(side));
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
