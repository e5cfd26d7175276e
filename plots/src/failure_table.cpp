#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "frame.hpp"
#include "sections.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/wording.hpp"

namespace teamtune::plots {
namespace {

using SameReason = std::vector<const Measurement*>;

// Wrong results of one cause still differ in the numbers that they quote.
std::string cause_of(const Measurement& measurement) {
  return measurement.status == Status::wrong ? without_numbers(measurement.reason) : measurement.reason;
}

std::vector<SameReason> by_reason(const ProblemRecord& record) {
  auto groups =
      grouped(those_where(record.measurements(), [](const Measurement& one) { return one.status != Status::ok; }),
              [](const Measurement* one) { return std::pair(one->status, cause_of(*one)); });
  std::ranges::stable_sort(groups, std::greater<>(),
                           [](const SameReason& group) { return std::pair(group.front()->status, group.size()); });
  return groups;
}

std::string config_list(const SameReason& group, std::size_t limit) {
  constexpr std::size_t most_unfolded = 4;
  std::string html;
  for (const Measurement* measurement : group | std::views::take(limit))
    html += "<div>" + xml_text(measurement->config.text()) + "</div>";
  if (group.size() > limit) html += fmt::format(R"(<div class="dim">The CSV has {} more.</div>)", group.size() - limit);
  return group.size() <= most_unfolded
             ? html
             : fmt::format("<details><summary>{} configs</summary>{}</details>", group.size(), html);
}

}  // namespace

std::string failure_table(const ProblemRecord& record, std::size_t max_configs) {
  const std::vector<SameReason> groups = by_reason(record);
  if (groups.empty()) return {};
  const auto shown = groups | std::views::take(max_configs);
  // Each reason has one config, and the first ones share the room that is left.
  std::size_t room = max_configs - shown.size();
  std::string body;
  for (const SameReason& group : shown) {
    const Measurement& first = *group.front();
    const std::size_t further = std::min(room, group.size() - 1);
    room -= further;
    const bool has_variety =
        std::ranges::any_of(group, [&](const Measurement* one) { return one->reason != first.reason; });
    body +=
        fmt::format("<tr><td class=\"{}\">{}<td>{}{}<td>{}\n", first.status == Status::skipped ? "dim" : "bad",
                    to_string(first.status), xml_text(first.reason),
                    has_variety ? " (the others differ only in these numbers)" : "", config_list(group, 1 + further));
  }
  if (shown.size() < groups.size())
    body +=
        fmt::format(R"(<tr><td colspan="3" class="dim">The CSV has {} more reasons.)", groups.size() - shown.size());
  return "<div class=\"untimed\">" + in_table("<thead><tr><th>Status<th>Reason<th>Configs</thead>", body) + "</div>\n";
}

}  // namespace teamtune::plots
