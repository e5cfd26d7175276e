#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <set>
#include <teamtune/escape.hpp>

#include "assets.hpp"
#include "outline.hpp"
#include "tables.hpp"

namespace teamtune {
namespace plots {
namespace {

// Nothing in it can then end the script element.
std::string inline_json(const Json& json) {
  std::string text;
  for (const char letter : dump(json)) text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return text;
}

std::string figures(const std::vector<Chart>& charts) {
  std::string html;
  for (const Chart& chart : charts) {
    Json spec = standalone(chart, "");
    spec.erase("title");
    html += fmt::format(R"(<figure><h4>{0}</h4><div class="chart"><script type="application/json">{1}</script></div>)"
                        "<figcaption>{2}</figcaption></figure>\n",
                        xml_text(chart.title), inline_json(spec), xml_text(chart.caption));
  }
  return html.empty() ? "" : "<div class=\"figures\">\n" + html + "</div>\n";
}

std::string problem_panel(const ProblemCharts& problem, bool is_open) {
  const Result& result = *problem.result;
  const std::string failures = failure_table(*result.record);
  return fmt::format(R"(<details{}><summary>{} <span class="{}">{}</span></summary>{}{}</details>)"
                     "\n",
                     is_open ? " open" : "", xml_text(result.label), failures.empty() ? "dim" : "bad",
                     status_counts(*result.record), figures(problem.charts), failures);
}

std::string series_section(const SeriesCharts& drawn) {
  const Series& series = *drawn.series;
  std::string html = fmt::format("<h3>{}</h3>\n{}", xml_text(series.hardware), figures(drawn.charts));
  if (series.latest.size() > 1) {
    html += fmt::format("<details><summary>Times and C++ for the {} problems</summary>{}</details>\n",
                        series.latest.size(), problem_table(series));
  }
  const auto most_measured = std::ranges::max_element(
      drawn.problems, {}, [](const ProblemCharts& problem) { return problem.result->record->measurements().size(); });
  for (const ProblemCharts& problem : drawn.problems) html += problem_panel(problem, &problem == &*most_measured);
  if (drawn.problems.size() < series.latest.size())
    html += fmt::format("<p class=\"dim\">{}</p>\n", shown_of(drawn.problems.size(), series.latest.size(), "problems"));
  return html;
}

std::string footnote(const std::vector<ReportedRun>& runs, const std::vector<WorkloadResults>& workloads) {
  std::set<std::string> notes;
  for (const WorkloadResults& workload : workloads) {
    for (const Series& series : workload.series) {
      const Roles& roles = series.latest.front().roles;
      if (roles.is_ceiling) {
        notes.insert(
            fmt::format("The ceiling is the bandwidth of {}; data that fits in cache, or is only read, can pass it.",
                        workload.name));
      }
      if (!roles.cpp_note.empty()) notes.insert(roles.cpp_note);
    }
  }
  std::string text =
      "Times come from measuring the finalists again, in turns. Only an interval across processes covers how much one "
      "run of the program differs from the next. The same command measures an undecided problem again.";
  for (const std::string& note : notes) text += ' ' + xml_text(note);
  if (runs.size() > 1) text += " Of several runs on one machine, the newest that got to an answer is shown.";
  return "<p class=\"dim\">" + text + "</p>\n";
}

std::string opening(const std::vector<ReportedRun>& runs, const std::vector<WorkloadResults>& workloads) {
  std::set<std::string> hardware;
  std::set<std::string> warnings;
  std::size_t measurements = 0;
  for (const ReportedRun& run : runs) {
    for (const Machine& machine : run.journal->machines()) {
      hardware.insert(hardware_name(machine));
      for (const std::string& warning : machine.warnings)
        warnings.insert(runs.size() > 1 ? run.name + ": " + warning : warning);
    }
    for (const ProblemRecord& record : run.journal->problems()) measurements += record.measurements().size();
  }
  if (!vega_is_embedded)
    warnings.insert("This teamtune was built without Vega, so the charts load it from a CDN and need the network.");
  std::string html =
      fmt::format("<p class=\"dim\">{} · {} measurement{}</p>\n", xml_text(fmt::to_string(fmt::join(hardware, " · "))),
                  measurements, measurements == 1 ? "" : "s");
  for (const std::string& warning : warnings) html += fmt::format("<p class=\"warning\">{}</p>\n", xml_text(warning));
  return html + answer_table(workloads) + footnote(runs, workloads);
}

}  // namespace
}  // namespace plots

bool report_works_offline() { return plots::vega_is_embedded; }

void write_report(std::ostream& out, const std::vector<ReportedRun>& runs) {
  using namespace plots;
  const auto workloads = group_results(runs);
  const std::string title = runs.size() == 1 ? xml_text(runs.front().name) : fmt::format("{} runs", runs.size());
  out << fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>teamtune: {0}</title>
<style>{1}</style>
<main>
<h1>teamtune <span class="dim">{0}</span></h1>
{2})",
                     title, page_style, opening(runs, workloads));
  for (std::size_t i = 0; const WorkloadCharts& drawn : outline_of(workloads)) {
    out << fmt::format("<section id=\"{}\"><h2>{} <span class=\"dim\">{}</span></h2>\n", anchor_of(i++),
                       xml_text(drawn.workload->name), xml_text(drawn.workload->shared))
        << figures(drawn.charts);
    for (const SeriesCharts& series : drawn.series) out << series_section(series);
    out << "</section>\n";
  }
  out << "<section><h2>Runs</h2>\n"
      << machine_table(runs) << "</section>\n</main>\n"
      << vega_elements << "<script type=\"module\">" << page_script << "</script>\n</html>\n";
}

}  // namespace teamtune
