#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <set>

#include "assets.hpp"
#include "charts.hpp"
#include "frame.hpp"
#include "hardware.hpp"
#include "sections.hpp"
#include "support/escape.hpp"
#include "support/wording.hpp"
#include "table/entries.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace plots {
namespace {

constexpr std::string_view controls = R"(<form class="controls" autocomplete="off">
<label>Find <input type="search" name="words" placeholder="a name, size or verdict"></label>
<label>Sort by <select name="order"><option value="gain">largest gain<option value="workload">name<option value="number">run order</select></label>
<output class="dim" name="found"></output><button class="print" type="button">Print</button></form>
)";

std::string problem_panel(const Result& result, bool is_open, std::size_t max_configs) {
  const auto& all = result.record->measurements();
  const bool has_failed = std::ranges::any_of(all, [](const Measurement& one) { return one.status > Status::skipped; });
  return fmt::format(
      R"(<details class="problem" id="{}"{}{}><summary>{} {} <span class="{}">{}</span></summary>{}{}{}</details>)"
      "\n",
      result.anchor, search_words(result), is_open ? " open" : "", xml_text(result.record->id.workload),
      xml_text(result.label), has_failed ? "bad" : "dim", status_counts(*result.record), problem_answer(result),
      failure_table(*result.record, max_configs), figures(result.charts));
}

std::string series_section(const Series& series, bool names_hardware, std::size_t max_configs) {
  std::string html = names_hardware ? fmt::format("<h3>{}</h3>\n", xml_text(series.hardware)) : "";
  html += figures(series.charts);
  if (series.latest.size() > 1) {
    html += fmt::format("<details><summary>Times and C++ for the {} problems</summary>{}</details>\n",
                        series.latest.size(), problem_table(series));
  }
  const Result* first = most_notable(series, 1).front();
  for (const Result& result : series.latest) {
    if (result.has_panel) html += problem_panel(result, &result == first, max_configs);
  }
  if (series.panels() < series.latest.size())
    html += fmt::format("<p class=\"dim\">{}</p>\n", shown_of(series.panels(), series.latest.size(), "problems"));
  return html;
}

// Of many workloads, only the first is open.
void write_workloads(std::ostream& out, const std::vector<WorkloadResults>& outline, bool has_several_runs) {
  constexpr std::size_t most_open = 3;
  constexpr std::size_t most_untimed_configs = 10'000;
  const std::size_t panels = 1 + std::ranges::count_if(latest_results(outline), &Result::has_panel);
  out << "<div class=\"workloads\">\n";
  for (const WorkloadResults& workload : outline) {
    const double gain = largest_gain(workload);
    out << fmt::format(
               R"(<details id="{}"{}{}><summary><h2>{}</h2> <span class="gain">{}</span> <span class="dim">{}</span></summary>)",
               anchor_of(workload.name), sort_keys(workload),
               outline.size() <= most_open || &workload == outline.data() ? " open" : "", xml_text(workload.name),
               gain > 1 ? "up to " + format_factor(gain) : "", xml_text(workload.shared))
        << figures(workload.charts);
    for (const Series& series : workload.series)
      out << series_section(series, has_several_runs || workload.series.size() > 1,
                            std::max<std::size_t>(8, most_untimed_configs / panels));
    out << "</details>\n";
  }
  out << "</div>\n";
}

std::string footnote(const std::vector<ReportedRun>& runs, const std::vector<WorkloadResults>& workloads) {
  std::set<std::string> notes;
  for (const WorkloadResults& workload : workloads) {
    for (const Series& series : workload.series) {
      const Roles& roles = series.latest.front().roles;
      if (roles.is_ceiling) {
        notes.insert(
            fmt::format("A bandwidth is held against that of {} where that ran at a like size; a kernel that mostly "
                        "reads can pass it.",
                        workload.name));
      }
      if (!roles.cpp_note.empty()) notes.insert(roles.cpp_note);
    }
  }
  std::string text =
      "Times come from measuring the finalists again, in turns. Only an interval across processes covers how much one "
      "run of the program differs from the next.";
  for (const std::string& note : notes) text += ' ' + xml_text(note);
  if (runs.size() > 1) text += " Of several runs on one machine, the newest that got to an answer is shown.";
  return "<p class=\"dim\">" + text + "</p>\n";
}

std::string opening(const std::vector<ReportedRun>& runs, const std::vector<WorkloadResults>& outline) {
  std::vector<const Machine*> machines;
  std::set<std::string> warnings;
  std::size_t measurements = 0;
  for (const ReportedRun& run : runs) {
    for (const Machine& machine : run.journal->machines()) {
      machines.push_back(&machine);
      for (const std::string& warning : machine.warnings)
        warnings.insert(runs.size() > 1 ? run.name + ": " + warning : warning);
    }
    for (const ProblemRecord& record : run.journal->problems()) measurements += record.measurements().size();
  }
  if (!vega_is_embedded)
    warnings.insert("This teamtune was built without Vega, so the charts load it from a CDN and need the network.");
  std::string html = fmt::format("<p class=\"dim\">{} · {}</p>\n", xml_text(devices_in_words(machines)),
                                 counted(measurements, "measurement"));
  for (const ReportedRun& run : runs) {
    if (run.journal->programs().empty()) continue;
    for (const ProgramProof& proof : programs_of(*run.journal, table_entries(*run.journal)))
      html += fmt::format("<p>{}.</p>\n", xml_text(program_sentence(proof)));
  }
  html += lead(latest_results(outline));
  for (const std::string& warning : warnings) html += fmt::format("<p class=\"warning\">{}</p>\n", xml_text(warning));
  return html + std::string(controls) + "<div class=\"answers\">" + answer_table(outline) + "</div>\n";
}

}  // namespace
}  // namespace plots

bool report_works_offline() { return plots::vega_is_embedded; }

void write_report(std::ostream& out, const std::vector<ReportedRun>& runs) {
  using namespace plots;
  const std::string title = runs.size() == 1 ? xml_text(runs.front().name) : fmt::format("{} runs", runs.size());
  auto outline = outline_of(runs);
  std::ranges::stable_sort(outline, std::greater<>(), largest_gain);
  out << page_start(title) << opening(runs, outline) << footnote(runs, outline);
  write_workloads(out, outline, runs.size() > 1);
  out << "<section><h2>Runs</h2>\n" << machine_table(runs) << "</section>\n" << page_end();
}

}  // namespace teamtune
