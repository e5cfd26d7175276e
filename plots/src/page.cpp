#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <set>

#include "assets.hpp"
#include "charts.hpp"
#include "frame.hpp"
#include "hardware.hpp"
#include "programs.hpp"
#include "search.hpp"
#include "sections.hpp"
#include "support/escape.hpp"
#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace plots {
namespace {

std::string problem_panel(const Result& result, bool is_open, bool names_hardware, std::size_t max_configs) {
  const auto& all = result.record->measurements();
  const bool has_failed = std::ranges::any_of(all, [](const Measurement& one) { return one.status > Status::skipped; });
  return fmt::format(
      R"(<details class="problem" id="{}"{}{}><summary>{} {}{} <span class="{}">{}</span></summary>{}{}{}</details>)"
      "\n",
      result.anchor, search_attributes(result), is_open ? " open" : "", xml_text(result.record->id.workload),
      xml_text(result.label), names_hardware ? " <span class=\"dim\">on " + xml_text(result.hardware) + "</span>" : "",
      has_failed ? "bad" : "dim", status_counts(*result.record), problem_answer(result),
      failure_table(*result.record, max_configs), figures(result.charts, names_hardware));
}

std::string series_section(const Series& series, bool names_hardware, std::size_t max_configs) {
  std::string html = names_hardware ? fmt::format("<h3 class=\"machine\">On {}</h3>\n", xml_text(series.hardware)) : "";
  html += figures(series.charts, names_hardware);
  if (series.latest.size() > 1) {
    html += fmt::format("<details><summary>Times and C++ for the {} problems</summary>{}</details>\n",
                        series.latest.size(), problem_table(series));
  }
  const Result* first = most_notable(series, 1).front();
  for (const Result& result : series.latest) {
    if (result.has_panel) html += problem_panel(result, &result == first, names_hardware, max_configs);
  }
  if (series.panels() < series.latest.size())
    html += fmt::format("<p class=\"dim\">{}</p>\n", shown_of(series.panels(), series.latest.size(), "problems"));
  return html;
}

// As in "up to 2.00×", with the machine where that was.
std::string gain_note(const WorkloadResults& workload, bool names_hardware) {
  const Result* most =
      std::ranges::max(latest_results({&workload, 1}), {}, [](const Result* result) { return gain_of(result->entry); });
  const double gain = gain_of(most->entry);
  if (gain <= 1) return {};
  return fmt::format(R"(<span class="gain">up to {}</span> {})", format_factor(gain),
                     names_hardware ? "<span class=\"dim\">on " + xml_text(most->hardware) + "</span> " : "");
}

// Of many workloads, only the first is open.
void write_workloads(std::ostream& out, const std::vector<WorkloadResults>& outline, bool names_machines) {
  constexpr std::size_t most_open = 3;
  constexpr std::size_t most_untimed_configs = 10'000;
  const std::size_t panels = 1 + std::ranges::count_if(latest_results(outline), &Result::has_panel);
  out << "<div class=\"workloads\">\n";
  for (const WorkloadResults& workload : outline) {
    const bool names_hardware = names_machines || workload.series.size() > 1;
    out << fmt::format(
               R"(<details id="{}" data-group{}{}><summary><h2>{}</h2> {}<span class="dim">{}</span></summary>)",
               anchor_of(workload.name), sort_keys(workload),
               outline.size() <= most_open || &workload == outline.data() ? " open" : "", xml_text(workload.name),
               gain_note(workload, names_hardware), xml_text(workload.shared))
        << figures(workload.charts);
    for (const Series& series : workload.series) {
      out << fmt::format(
          "<section data-group{}>{}</section>\n", series_key(workload, series),
          series_section(series, names_hardware, std::max<std::size_t>(8, most_untimed_configs / panels)));
    }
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
  return "<p class=\"dim unsearched\">" + text + "</p>\n";
}

std::string scope_line(const std::vector<ReportedRun>& runs) {
  std::vector<const Machine*> machines;
  std::size_t measurements = 0;
  for (const ReportedRun& run : runs) {
    for (const Machine& machine : run.journal->machines()) machines.push_back(&machine);
    for (const ProblemRecord& record : run.journal->problems()) measurements += record.measurements().size();
  }
  return fmt::format("<p class=\"dim\">{} · {}</p>\n", xml_text(devices_in_words(machines)),
                     counted(measurements, "measurement"));
}

std::string warnings(const std::vector<ReportedRun>& runs, bool names_machines) {
  std::set<std::string> all;
  for (const ReportedRun& run : runs) {
    for (const Machine& machine : run.journal->machines()) {
      std::string whose = runs.size() > 1 ? run.name + ": " : "";
      if (names_machines) whose += "on " + name_among(runs, *run.journal, machine) + ", ";
      for (const std::string& warning : machine.warnings) all.insert(whose + warning);
    }
  }
  if (!vega_is_embedded)
    all.insert("This teamtune was built without Vega, so the charts load it from a CDN and need the network.");
  std::string html;
  for (const std::string& warning : all) html += fmt::format("<p class=\"warning\">{}</p>\n", xml_text(warning));
  return html;
}

std::string title_of(const std::vector<ReportedRun>& runs, const std::vector<ReportedProgram>& programs) {
  std::vector<std::string> names;
  for (const ReportedProgram& program : programs) {
    if (std::ranges::count(names, program.tuned.name) == 0) names.push_back(program.tuned.name);
  }
  if (!names.empty()) return in_a_list(names, "and", 2);
  return runs.size() == 1 ? runs.front().name : fmt::format("{} runs", runs.size());
}

// False when no program has sites.
bool mark_sites(std::vector<WorkloadResults>& outline, const std::vector<ReportedProgram>& programs) {
  std::set<const ProblemRecord*> records;
  for (const ReportedProgram& program : programs) {
    for (const SiteOutcome& site : program.tuned.sites) records.insert(site.record);
  }
  for (WorkloadResults& workload : outline) {
    for (Series& series : workload.series) {
      for (Result& result : series.latest) result.is_in_program = records.contains(result.record);
    }
  }
  return !records.empty();
}

}  // namespace
}  // namespace plots

bool report_works_offline() { return plots::vega_is_embedded; }

void write_report(std::ostream& out, const std::vector<ReportedRun>& runs) {
  using namespace plots;
  auto outline = outline_of(runs);
  std::ranges::stable_sort(outline, std::greater<>(), largest_gain);
  const auto programs = programs_in(runs);
  const bool has_sites = mark_sites(outline, programs);
  const bool names_machines = has_several_machines(runs);
  const auto results = latest_results(outline);
  const std::string findings = lead(results, names_machines);
  const std::string answers = answer_table(outline, names_machines);

  out << page_start(xml_text(title_of(runs, programs))) << scope_line(runs) << program_headlines(programs)
      << (has_sites ? "" : findings) << warnings(runs, names_machines)
      << controls(has_sites ? "kernels" : "workloads", "name, verdict, machine", !answers.empty())
      << program_sections(programs, results, names_machines);
  if (has_sites) out << "<div class=\"unsearched\"><h2>The measurements</h2>\n" << findings << "</div>\n";
  out << answers << footnote(runs, outline);
  write_workloads(out, outline, names_machines || runs.size() > 1);
  out << "<section class=\"unsearched\"><h2>Runs</h2>\n" << machine_table(runs) << "</section>\n" << page_end();
}

}  // namespace teamtune
