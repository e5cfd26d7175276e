#include "runtime/online/online_start.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <teamtune/detail/apply.hpp>

#include "support/text.hpp"
#include "support/warn.hpp"
#include "table/answering.hpp"

namespace teamtune {
namespace {

std::vector<TableRow> entries_for_this_device(const std::string& table, const std::string& workload) {
  if (!std::filesystem::exists(table)) return {};
  try {
    std::vector<TableRow> rows = read_table(table);
    std::erase_if(rows, [&, device = this_device()](const TableRow& row) {
      return row.workload != workload || !device.matches(row.machine);
    });
    return rows;
  } catch (const InputError& error) {
    warn_once(error.what());
    return {};
  }
}

// The first legal config that agrees with the winner on the axes that both have; else the size of the space.
std::size_t place_of(const Settings& winner, const Space& space) {
  const auto agrees = [&](const Candidate& candidate) {
    return candidate.skip_reason.empty() && std::ranges::all_of(candidate.config, [&](const auto& axis) {
             const Value* theirs = winner.find(axis.first);
             return theirs == nullptr || *theirs == axis.second;
           });
  };
  return std::ranges::find_if(space, agrees) - space.begin();
}

}  // namespace

OnlineStart find_start(const OnlineProblem& identity, const std::string& workload, const Settings& problem,
                       const Space& space) {
  std::string configs;
  for (const Candidate& candidate : space)
    configs += candidate.config.key() + (candidate.skip_reason.empty() ? '+' : '-');
  OnlineStart start{.progress = {.space = digest(configs)}};

  const Settings asker = asker_with(this_device().threads);
  std::vector<TableRow> rows = entries_for_this_device(identity.table, workload);
  std::erase_if(rows, [&](const TableRow& row) { return place_of(row.best, space) == space.size(); });
  if (const TableRow* nearest = answering_entry(rows, problem, asker).entry)
    start.progress.start = place_of(nearest->best, space);

  // An entry with other axes than this tuner's is a good start, but it must not hide the tuner's own.
  std::erase_if(rows, [&](const TableRow& row) { return row.best != space[place_of(row.best, space)].config; });
  if (const auto own = answering_entry(rows, problem, asker); own.is_exact) {
    start.progress.start = place_of(own.entry->best, space);
    start.is_settled = true;
  } else if (auto recalled = recall_progress(identity, start.progress.space);
             recalled && recalled->progress.start < space.size()) {
    start = {.progress = std::move(recalled->progress), .is_from_file = recalled->is_from_file};
  }
  return start;
}

void share_start(OnlineStart& start, const Ranks& ranks) {
  std::vector<OnlineLaunch>& launches = start.progress.launches;
  std::array head{static_cast<double>(start.progress.start), static_cast<double>(launches.size()),
                  start.is_settled ? 1.0 : 0.0, start.is_from_file ? 1.0 : 0.0};
  ranks.maximum(head.data(), head.size());
  const auto [first_config, count, is_settled, is_from_file] = head;
  start.progress.start = static_cast<std::size_t>(first_config);
  start.is_settled = is_settled > 0;
  start.is_from_file = is_from_file > 0;
  if (count == 0) return;

  launches.resize(static_cast<std::size_t>(count), {.config = 0, .seconds = std::numeric_limits<double>::lowest()});
  std::vector<double> numbers;
  for (const OnlineLaunch& launch : launches)
    numbers.insert(numbers.end(), {static_cast<double>(launch.config), launch.seconds});
  ranks.maximum(numbers.data(), static_cast<int>(numbers.size()));
  for (std::size_t i = 0; i < launches.size(); ++i)
    launches[i] = {.config = static_cast<std::size_t>(numbers[2 * i]), .seconds = numbers[(2 * i) + 1]};
}

}  // namespace teamtune
