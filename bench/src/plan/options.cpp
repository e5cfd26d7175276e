#include "plan/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/detail/json.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/text.hpp>

namespace teamtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunOptions, command, workloads, axes, out, seed, timeout_seconds, quick, cold_cache,
                                   kokkos_flags, ranks, launcher, shard, budget_seconds, random_search, table,
                                   challengers, filter, stage, share, stage_ranks, deadline, later_problems,
                                   earlier_workers, terminal, ranks_on_node, oversubscribed)

bool RunOptions::names_ranks() const {
  return ranks > 0 || !table.empty() || std::ranges::any_of(axes, [](std::string_view axis) {
           return trim(axis.substr(0, axis.find('='))) == "ranks";
         });
}

std::string command_line(const RunOptions& options) {
  std::string text = options.table.empty() ? options.command : options.command + ' ' + options.table;
  for (const std::string& workload : options.workloads) text += ' ' + workload;
  for (const std::string& axis : options.axes) text += " --axis " + axis;
  if (options.ranks > 0) text += fmt::format(" --ranks {}", options.ranks);
  if (options.shard.count > 1) text += fmt::format(" --shard {}/{}", options.shard.index, options.shard.count);
  if (options.budget_seconds > 0) text += fmt::format(" --budget {}s", options.budget_seconds);
  return fmt::format("{}{}{} --seed {}", text, options.quick ? " --quick" : "",
                     options.cold_cache ? " --cache cold" : "", options.seed);
}

std::string pack(const RunOptions& options) {
  try {
    return nlohmann::json(options).dump();
  } catch (const nlohmann::json::type_error&) {
    throw InputError("an argument or a value in the config file is not UTF-8 text");
  }
}

RunOptions unpack(const std::string& text) { return nlohmann::json::parse(text).get<RunOptions>(); }

}  // namespace teamtune
