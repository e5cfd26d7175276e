#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <set>
#include <teamtune/escape.hpp>

#include "assets.hpp"
#include "frame.hpp"
#include "outline.hpp"
#include "tables.hpp"

namespace teamtune {
namespace plots {
namespace {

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
  out << page_start(title) << opening(runs, workloads);
  for (std::size_t i = 0; const WorkloadCharts& drawn : outline_of(workloads)) {
    out << fmt::format("<section id=\"{}\"><h2>{} <span class=\"dim\">{}</span></h2>\n", anchor_of(i++),
                       xml_text(drawn.workload->name), xml_text(drawn.workload->shared))
        << figures(drawn.charts);
    for (const SeriesCharts& series : drawn.series) out << series_section(series);
    out << "</section>\n";
  }
  out << "<section><h2>Runs</h2>\n" << machine_table(runs) << "</section>\n" << page_end();
}

}  // namespace teamtune
