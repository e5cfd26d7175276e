#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "compare/comparison.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

// Verdict, ratio, interval, the two times and the launches.
std::array<std::string, 6> cells_of(const ComparedRow& row) {
  const auto time = [&](Side side) { return row.seconds.at(side) > 0 ? format_seconds(row.seconds.at(side)) : "-"; };
  return {std::string(to_string(row.outcome)),
          row.ratio ? short_ratio(*row.ratio) : "-",
          row.interval ? short_interval(*row.interval) : "-",
          time(baseline_side),
          time(candidate_side),
          fmt::to_string(fmt::join(row.launches, "+"))};
}

auto urgency_of(const ComparedRow* row) { return std::tuple(!row->fails, !row->is_undecided, row->outcome); }

std::vector<const ComparedRow*> worst_first(const Comparison& comparison) {
  std::vector<const ComparedRow*> rows;
  rows.reserve(comparison.rows.size());
  for (const ComparedRow& row : comparison.rows) rows.push_back(&row);
  std::ranges::stable_sort(rows, {}, urgency_of);
  return rows;
}

bool has_launches(const ComparedRow& row) { return std::ranges::max(row.kernel_launches) > 0; }

// The kernel's launches and the time of one, each as in "200", or "200 -> 400" when the sides differ.
std::array<std::string, 2> launch_cells_of(const ComparedRow& row) {
  if (!has_launches(row)) return {"-", "-"};
  const auto change = [](const auto& text_of) {
    const std::string before = text_of(baseline_side);
    const std::string after = text_of(candidate_side);
    return before == after ? before : before + " -> " + after;
  };
  return {change([&](Side side) { return fmt::format("{:.0f}", row.kernel_launches.at(side)); }),
          change([&](Side side) { return row.seconds_each(side) > 0 ? format_seconds(row.seconds_each(side)) : "-"; })};
}

std::string headline(const Comparison& comparison) {
  std::map<Outcome, std::size_t> counts;
  for (const ComparedRow& row : comparison.rows) ++counts[row.outcome];
  const int status = comparison.status();
  std::string text =
      std::array{"No regression found", "Regression", "Nothing could be compared", "Undecided"}.at(status);
  if (status == 0 && counts.contains(Outcome::slower)) {
    const auto has_traded = [](const ComparedRow& row) {
      return row.outcome == Outcome::slower && may_trade_time(row.subject);
    };
    text = std::ranges::any_of(comparison.rows, has_traded) ? "Passed, as the whole run is little slower if at all"
                                                            : "Passed, as what is slower is too small to matter";
  }
  if (status == 0 && std::ranges::any_of(comparison.rows, &ComparedRow::is_undecided))
    text = "Undecided, which --allow-undecided lets pass";
  for (const char* separator = ": "; const auto& [outcome, count] : counts)
    text += fmt::format("{}{} {}", std::exchange(separator, ", "), count, to_string(outcome));
  return text;
}

std::string method_line(const Comparison& comparison) {
  return fmt::format("Ratios are candidate over baseline, from {} launches; the threshold is {:g}%.{}",
                     fmt::join(comparison.launches, " and "), 100 * comparison.criteria.threshold,
                     comparison.scaling.empty() ? "" : ' ' + comparison.scaling);
}

std::string as_text(const Comparison& comparison) {
  const bool has_counts = std::ranges::any_of(comparison.rows, has_launches);
  const auto line = [&](const std::array<std::string, 6>& cells, const std::array<std::string, 2>& counts,
                        std::string_view name) {
    return fmt::format("{:<12} {:>8} {:>20} {:>9} {:>9} {:>8}{}  {}\n", cells[0], cells[1], cells[2], cells[3],
                       cells[4], cells[5], has_counts ? fmt::format(" {:>16} {:>18}", counts[0], counts[1]) : "", name);
  };
  std::string text = line({"verdict", "ratio", "95% interval", "baseline", "candidate", "launches"},
                          {"kernel launches", "time of one"}, "name");
  // The worst come last, where the end of a log shows them.
  auto rows = worst_first(comparison);
  std::ranges::stable_sort(rows, std::greater<>(), urgency_of);
  for (const ComparedRow* row : rows)
    text += line(cells_of(*row), launch_cells_of(*row),
                 printable(row->note.empty() ? row->name : row->name + "  (" + row->note + ")"));
  return fmt::format("{}\n{}\n{}\n", text, method_line(comparison), headline(comparison));
}

std::string as_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const ComparedRow& row : comparison.rows) {
    const auto time = [&](Side side) { return row.seconds.at(side) > 0 ? Json(row.seconds.at(side)) : Json(); };
    rows.push_back({{"name", row.name},
                    {"ratio", row.ratio ? Json(*row.ratio) : Json()},
                    {"interval", row.interval ? Json{row.interval->low, row.interval->high} : Json()},
                    {"verdict", to_string(row.outcome)},
                    {"fails", row.fails},
                    {"undecided", row.is_undecided},
                    {"baseline_seconds", time(baseline_side)},
                    {"candidate_seconds", time(candidate_side)},
                    {"launches", row.launches},
                    {"note", row.note}});
    if (has_launches(row)) {
      rows.back()["kernel_launches"] = row.kernel_launches;
      rows.back()["seconds_each"] = {row.seconds_each(baseline_side), row.seconds_each(candidate_side)};
    }
    if (!row.baseline_name.empty()) rows.back()["baseline_name"] = row.baseline_name;
    if (row.efficiency) rows.back()["efficiency"] = *row.efficiency;
  }
  return dump({{"status", comparison.status()},
               {"threshold", comparison.criteria.threshold},
               {"launches", comparison.launches},
               {"warnings", comparison.warnings},
               {"rows", std::move(rows)}}) +
         '\n';
}

std::string as_markdown(const Comparison& comparison) {
  const bool has_counts = std::ranges::any_of(comparison.rows, has_launches);
  const std::string head = fmt::format(
      "| Verdict | Ratio | 95% interval | Baseline | Candidate | Launches |{} Benchmark | Note |\n"
      "|---|--:|--:|--:|--:|--:|{}---|---|\n",
      has_counts ? " Kernel launches | Time of one |" : "", has_counts ? "--:|--:|" : "");
  std::string changed;
  std::string rest;
  for (const ComparedRow* row : worst_first(comparison)) {
    auto cells = cells_of(*row);
    if (row->fails || row->is_undecided) cells[0] = "**" + cells[0] + "**";
    if (has_counts) cells[5] += fmt::format(" | {}", fmt::join(launch_cells_of(*row), " | "));
    const bool is_quiet = !row->efficiency && (row->outcome == Outcome::same ||
                                               (row->outcome == Outcome::inconclusive && !row->is_undecided));
    (is_quiet ? rest : changed) += fmt::format("| {} | {} | {} |\n", fmt::join(cells, " | "),
                                               markdown_literal(row->name), markdown_literal(row->note));
  }
  std::string text = fmt::format("### {}\n\n{}\n", headline(comparison), method_line(comparison));
  for (const std::string& warning : comparison.warnings)
    text += fmt::format("\n> **Warning:** {}\n", markdown_literal(warning));
  if (!changed.empty()) text += fmt::format("\n{}{}", head, changed);
  if (!rest.empty())
    text += fmt::format("\n<details><summary>Inconclusive and same</summary>\n\n{}{}\n</details>\n", head, rest);
  return text;
}

std::string as_junit(const Comparison& comparison) {
  std::string cases;
  std::size_t failures = 0;
  std::size_t skipped = 0;
  const int status = comparison.status();
  for (const ComparedRow& row : comparison.rows) {
    const auto cells = cells_of(row);
    std::string summary = cells[0];
    if (row.ratio)
      summary += fmt::format(": ratio {}, 95% interval {}, {} to {}", cells[1], cells[2], cells[3], cells[4]);
    if (!row.note.empty()) summary += "; " + row.note;
    summary = xml_text(summary);
    const bool passes = row.outcome == Outcome::same || row.outcome == Outcome::faster;
    const bool fails = row.fails || (row.is_undecided && status == 3);
    const char* element = fails ? "failure" : "skipped";
    if (!passes) ++(fails ? failures : skipped);
    cases += fmt::format("    <testcase classname=\"teamtune\" name=\"{}\">{}</testcase>\n", xml_text(row.name),
                         passes ? "<system-out>" + summary + "</system-out>"
                                : fmt::format("<{0} message=\"{1}\">{1}</{0}>", element, summary));
  }
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}")", comparison.rows.size(), failures, skipped);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite name="teamtune" {0}>
{1}    <system-err>{2}</system-err>
  </testsuite>
</testsuites>
)",
                     counts, cases, xml_text(fmt::to_string(fmt::join(comparison.warnings, ". "))));
}

}  // namespace

std::string short_ratio(double ratio) {
  return ratio >= 0.1 && ratio < 10 ? fmt::format("{:.3f}", ratio) : fmt::format("{:.3g}", ratio);
}

std::string short_interval(const Ratio& ratio) {
  const std::string low = short_ratio(ratio.low);
  const std::string high = short_ratio(ratio.high);
  return low == high ? format_interval(ratio.low, ratio.high, 3) : low + " to " + high;
}

Comparison decode_comparison(const Json& json, const Criteria& criteria) {
  Comparison comparison{
      .criteria = criteria, .launches = json.at("launches"), .rows = {}, .warnings = json.at("warnings")};
  for (const Json& item : json.at("rows")) {
    const auto seconds = [&](const char* key) { return item.at(key).is_null() ? 0 : item.at(key).get<double>(); };
    ComparedRow row{.name = item.at("name"),
                    .outcome = Outcome::slower,
                    .fails = item.at("fails"),
                    .seconds = {seconds("baseline_seconds"), seconds("candidate_seconds")},
                    .launches = item.at("launches"),
                    .note = item.at("note"),
                    .is_undecided = item.at("undecided"),
                    .kernel_launches = item.value("kernel_launches", std::array<double, 2>{}),
                    .baseline_name = item.value("baseline_name", "")};
    while (row.outcome != Outcome::same && to_string(row.outcome) != item.at("verdict").get<std::string>())
      row.outcome = static_cast<Outcome>(static_cast<int>(row.outcome) + 1);
    if (!item.at("ratio").is_null()) row.ratio = item.at("ratio").get<double>();
    if (const Json& ends = item.at("interval"); !ends.is_null())
      row.interval = {.value = item.at("ratio"), .low = ends.at(0), .high = ends.at(1)};
    comparison.rows.push_back(std::move(row));
  }
  return comparison;
}

std::string format_comparison(const Comparison& comparison, ComparisonFormat format) {
  return std::array{as_text, as_json, as_markdown, as_junit}.at(static_cast<std::size_t>(format))(comparison);
}

}  // namespace teamtune
