#include "runtime/measure/request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/process/launcher.hpp"
#include "support/text.hpp"

namespace teamtune {

bool Request::names_ranks() const {
  return ranks > 0 || !table.empty() || !profile.empty() || std::ranges::any_of(axes, [](std::string_view axis) {
           return trim(axis.substr(0, axis.find('='))) == "ranks";
         });
}

bool Request::launcher_decides() const { return !launcher.empty() && !names_ranks() && !takes_ranks(launcher); }

std::string command_line(const Request& request) {
  std::string text = request.table.empty() ? request.command : request.command + ' ' + request.table;
  for (const std::string& workload : request.workloads) text += ' ' + workload;
  for (const std::string& axis : request.axes) text += " --axis " + axis;
  for (const std::string& rule : request.rules) text += " --where " + rule;
  if (!request.profile.empty()) text += " --profile " + request.profile;
  if (request.retry_failed) text += " --retry-failed";
  if (request.any_team_shape) text += " --any-team-shape";
  if (request.simd_safe) text += " --simd-safe";
  if (request.bitwise) text += " --bitwise";
  if (request.ranks > 0) text += fmt::format(" --ranks {}", request.ranks);
  if (request.shard.count > 1) text += fmt::format(" --shard {}/{}", request.shard.index, request.shard.count);
  if (request.budget_seconds > 0) text += fmt::format(" --budget {}s", request.budget_seconds);
  text += fmt::format("{}{} --seed {}", request.quick ? " --quick" : "", request.cold_cache ? " --cache cold" : "",
                      request.seed);
  if (!request.application.empty()) text += " --";
  for (const std::string& argument : request.application) text += ' ' + argument;
  return text;
}

}  // namespace teamtune
