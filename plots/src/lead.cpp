#include "lead.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <teamtune/escape.hpp>

#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune::plots {
namespace {

struct Placed {
  const Result* result;
  const WorkloadResults* workload;
  /// Of its panel, or else of its workload.
  std::string anchor;
};

std::vector<Placed> all_results(const std::vector<WorkloadCharts>& outline) {
  std::vector<Placed> all;
  for (const WorkloadCharts& drawn : outline) {
    for (const SeriesCharts& charts : drawn.series) {
      for (const Result& result : charts.series->latest) {
        all.push_back({.result = &result,
                       .workload = drawn.workload,
                       .anchor = charts.has_panel(result) ? result.anchor : drawn.workload->anchor});
      }
    }
  }
  return all;
}

std::string link_html(const std::string& anchor, const std::string& text) {
  return fmt::format(R"(<a href="#{}">{}</a>)", anchor, xml_text(text));
}

std::string gain_item(const std::vector<Placed>& all) {
  const auto gain = [](const Placed& placed) { return gain_of(placed.result->entry); };
  const auto gaining = std::ranges::count_if(all, [&](const Placed& placed) { return gain(placed) > 1; });
  if (gaining == 0) return "<li>No config was shown to beat its default.";
  const Placed& most = *std::ranges::max_element(all, {}, gain);
  const auto& entry = most.result->entry;
  const std::string name = most.workload->name + ' ' + problem_label(entry->id.problem, most.result->roles);
  const std::string count = all.size() == 1 ? ""
                                            : fmt::format("{} of {} problems gain{}. Most of all, ", gaining,
                                                          all.size(), gaining == 1 ? "s" : "");
  return fmt::format(R"(<li>{}{} runs <span class="gain">{}</span> as fast with {}.)", count,
                     link_html(most.anchor, name), format_factor(gain(most)),
                     xml_text(changes_from(entry->default_config, entry->best.config).text()));
}

std::string failure_items(const std::vector<Placed>& all) {
  constexpr std::size_t most_shown = 5;
  std::vector<MeasuredProblem> problems;
  problems.reserve(all.size());
  for (const Placed& placed : all)
    problems.push_back({.record = placed.result->record, .machine = placed.result->machine});
  const std::vector<Failure> failures = failures_of(problems);
  std::string html;
  for (const Failure& failure : std::span(failures).first(std::min(most_shown, failures.size()))) {
    const auto example =
        std::ranges::find(all, failure.example, [](const Placed& placed) { return placed.result->record; });
    html += fmt::format(R"(<li><span class="bad">{}</span> {})", xml_text(failure.sentence),
                        link_html(example->anchor, "See why."));
  }
  if (failures.size() > most_shown) html += R"(<li class="bad">The table counts more failures than these.)";
  return html;
}

std::string missed_gain_items(const std::vector<Placed>& all) {
  std::string html;
  for (const Placed& placed : all) {
    const auto& entry = placed.result->entry;
    if (const std::string text = entry ? missed_gain(*entry) : ""; !text.empty()) html += "<li>" + xml_text(text) + '.';
  }
  return html;
}

// As in "2 problems of a and b", where each name leads to the first of them. Empty for none.
template <class Holds>
std::string problems_where(const std::vector<Placed>& all, const Holds& holds) {
  std::set<const WorkloadResults*> named;
  std::vector<std::string> links;
  std::size_t count = 0;
  for (const Placed& placed : all) {
    if (!holds(placed.result->entry)) continue;
    ++count;
    if (named.insert(placed.workload).second) links.push_back(link_html(placed.anchor, placed.workload->name));
  }
  return count == 0 ? "" : counted(count, "problem") + " of " + in_a_list(links);
}

}  // namespace

std::string lead(const std::vector<WorkloadCharts>& outline) {
  const std::vector<Placed> all = all_results(outline);
  std::string html = gain_item(all) + missed_gain_items(all) + failure_items(all);
  using MaybeEntry = std::optional<Entry>;
  if (const auto words = problems_where(all, [](const MaybeEntry& entry) { return !entry; }); !words.empty())
    html += fmt::format(R"(<li><span class="bad">There is no answer</span> for {}.)", words);
  const auto is_undecided = [](const MaybeEntry& entry) { return entry && entry->finding == Finding::undecided; };
  if (const auto words = problems_where(all, is_undecided); !words.empty())
    html += fmt::format("<li>Undecided, so the default stays: {}. The same command measures again.", words);
  return "<ul class=\"lead\">" + html + "</ul>\n";
}

}  // namespace teamtune::plots
