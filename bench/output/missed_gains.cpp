#include "output/missed_gains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

using SameCause = std::vector<const Entry*>;

std::string heading(const SameCause& group) {
  const Entry& first = *group.front();
  if (!first.left_out) return fmt::format("{} problems would gain, {}", group.size(), first.withheld->needs);
  const bool has_variety =
      std::ranges::any_of(group, [&](const Entry* entry) { return entry->left_out->reason != first.left_out->reason; });
  return fmt::format("{} winners are left out{}: {}", group.size(), has_variety ? ", for reasons like the first's" : "",
                     first.left_out->reason);
}

std::string item(const Entry& entry) {
  const Settings& config = entry.left_out ? entry.left_out->config : entry.withheld->config;
  std::string change = entry.id.text() + ": " + changes_from(entry.default_config, config).text();
  if (entry.left_out) return change;
  const Ratio& gain = entry.withheld->speedup;
  return fmt::format("{}{:.2f}x ({})  {}", entry.best.config == entry.default_config ? "" : "another ", gain.value,
                     format_interval(gain.low, gain.high, 2), change);
}

}  // namespace

std::string missed_gains(const std::vector<Entry>& entries, bool lists_all) {
  auto missed = those_where(entries, [](const Entry& entry) { return entry.left_out || entry.withheld; });
  std::ranges::stable_sort(missed, std::greater<>(),
                           [](const Entry* entry) { return entry->withheld ? entry->withheld->speedup.value : 0; });
  const auto cause = [](const Entry* entry) {
    return entry->left_out ? without_numbers(entry->left_out->reason) : entry->withheld->needs;
  };
  std::string text;
  for (const SameCause& group : grouped(missed, cause)) {
    if (group.size() == 1) {
      text += missed_gain(*group.front()) + ".\n";
      continue;
    }
    constexpr std::size_t few = 3;
    const std::size_t shown = lists_all || group.size() <= few + 1 ? group.size() : few;
    text += printable(heading(group)) + ".\n";
    for (const Entry* entry : group | std::views::take(shown)) text += "  " + printable(item(*entry)) + '\n';
    if (shown < group.size()) text += fmt::format("  and {} more\n", group.size() - shown);
  }
  return text;
}

}  // namespace teamtune
