#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "sections.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune::plots {
namespace {

using Results = std::vector<const Result*>;

std::string gain_item(const Results& all) {
  const auto gain = [](const Result* result) { return gain_of(result->entry); };
  const auto gaining = std::ranges::count_if(all, [&](const Result* result) { return gain(result) > 1; });
  if (gaining == 0) return "<li>No config was shown to beat its default.";
  const Result& most = **std::ranges::max_element(all, {}, gain);
  const auto& entry = most.entry;
  const std::string name = entry->id.workload + ' ' + problem_label(entry->id.problem, most.roles);
  const std::string count = all.size() == 1 ? ""
                                            : fmt::format("{} of {} problems gain{}. Most of all, ", gaining,
                                                          all.size(), gaining == 1 ? "s" : "");
  return fmt::format(R"(<li>{}{} runs <span class="gain">{}</span> as fast with {}.)", count, link_html(most, name),
                     format_factor(gain_of(entry)),
                     xml_text(changes_from(entry->default_config, entry->best.config).text()));
}

std::string failure_items(const Results& all) {
  constexpr std::size_t most_shown = 5;
  std::vector<MeasuredProblem> problems;
  problems.reserve(all.size());
  for (const Result* result : all) problems.push_back({.record = result->record, .machine = result->machine});
  const std::vector<Failure> failures = failures_of(problems);
  std::string html;
  for (const Failure& failure : failures | std::views::take(most_shown)) {
    const auto example = std::ranges::find(all, failure.example, &Result::record);
    html += fmt::format(R"(<li><span class="bad">{}</span> {})", xml_text(failure.sentence),
                        link_html(**example, "See why."));
  }
  if (failures.size() > most_shown) html += R"(<li class="bad">The table counts more failures than these.)";
  return html;
}

std::string missed_gain_items(const Results& all) {
  std::string html;
  for (const Result* result : all) {
    const auto& entry = result->entry;
    if (const std::string text = entry ? missed_gain(*entry) : ""; !text.empty()) html += "<li>" + xml_text(text) + '.';
  }
  return html;
}

// As in "2 problems of a and b", where each name leads to the first of them. Empty for none.
template <class Holds>
std::string problems_where(const Results& all, const Holds& holds) {
  std::set<std::string> named;
  std::vector<std::string> links;
  std::size_t count = 0;
  for (const Result* result : all) {
    if (!holds(result->entry)) continue;
    ++count;
    const std::string& workload = result->record->id.workload;
    if (named.insert(workload).second) links.push_back(link_html(*result, workload));
  }
  return count == 0 ? "" : counted(count, "problem") + " of " + in_a_list(links);
}

// The tables of a program say the rest of its sites.
std::string items(const Results& all) {
  Results rest = all;
  std::erase_if(rest, [](const Result* result) { return result->is_in_program; });
  if (rest.empty()) return failure_items(all);
  std::string html = gain_item(rest) + missed_gain_items(rest) + failure_items(all);
  using MaybeEntry = std::optional<Entry>;
  if (const auto words = problems_where(rest, [](const MaybeEntry& entry) { return !entry; }); !words.empty())
    html += fmt::format(R"(<li><span class="bad">There is no answer</span> for {}.)", words);
  const auto is_undecided = [](const MaybeEntry& entry) { return entry && entry->finding == Finding::undecided; };
  if (const auto words = problems_where(rest, is_undecided); !words.empty())
    html += fmt::format("<li>Undecided, so the default stays: {}. The same command measures again.", words);
  return html;
}

}  // namespace

std::string lead(const Results& all, bool names_machines) {
  std::string html;
  for (const Results& some :
       grouped(all, [&](const Result* result) { return names_machines ? result->hardware : ""; })) {
    const std::string list = items(some);
    if (list.empty()) continue;
    if (names_machines) html += fmt::format("<h2 class=\"machine\">On {}</h2>\n", xml_text(some.front()->hardware));
    html += "<ul class=\"lead\">" + list + "</ul>\n";
  }
  return html;
}

}  // namespace teamtune::plots
