#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "chart.hpp"
#include "frame.hpp"
#include "hardware.hpp"
#include "journal/failures.hpp"
#include "journal/machine.hpp"
#include "measure/finalist_times.hpp"
#include "search.hpp"
#include "sections.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "table/findings.hpp"

namespace teamtune::plots {
namespace {

std::string result_table(const std::string& body) {
  return in_table(fmt::format(R"(<thead><tr><th>Problem{}<th class="n">Bandwidth</thead>)", time_columns), body);
}

std::string gain_cells(const Entry& entry) {
  if (!entry.speedup) return R"(<td class="n">–<td class="dim">the default is not correct here)";
  const auto interval = [&](const Ratio& gain) {
    return fmt::format(R"({} <span class="dim">{}</span>)", format_factors(gain), scope_of_interval(entry.processes));
  };
  if (entry.contender) {
    return fmt::format(R"(<td class="n bad">undecided<td>too noisy to tell: {} may give {})",
                       xml_text(changes_from(entry.default_config, entry.contender->config).text()),
                       interval(entry.contender->speedup));
  }
  if (entry.left_out) return R"(<td class="n">1×<td class="bad">its winner is left out)";
  if (entry.finding == Finding::undecided)
    return R"(<td class="n bad">undecided<td>nothing has beaten the default so far)";
  if (entry.best.config == entry.default_config)
    return R"(<td class="n">1×<td class="dim">no gain: the default is kept)";
  return fmt::format(R"(<td class="n gain">{}<td class="interval">{})", format_factor(entry.speedup->value),
                     interval(*entry.speedup));
}

std::string rate_cell(const Entry& entry, const std::vector<Ceiling>& ceilings) {
  const double rate = entry.work.bytes / entry.best.seconds;
  if (!std::isnormal(rate)) return R"(<td class="n dim">–)";
  const Ceiling* ceiling = ceiling_for(ceilings, entry.work.bytes);
  const std::string share = ceiling == nullptr || ceiling->workload == entry.id.workload
                                ? ""
                                : fmt::format(R"(<br><span class="dim">{:.0f}% of {}</span>)",
                                              100 * rate / ceiling->bytes_per_second, xml_text(ceiling->workload));
  return fmt::format(R"(<td class="n">{} GB/s{})", format_giga(rate), share);
}

std::string why_unanswered(const ProblemRecord& record) {
  if (!record.abandoned.empty()) return "could not be set up: " + record.abandoned;
  const auto& all = record.measurements();
  const bool has_cause = !record.finished.empty() && !all.empty() && !all.front().reason.empty();
  return why_no_entry(record) + "; " + status_counts(record) + (has_cause ? "; the first: " + all.front().reason : "");
}

// A link to a problem with no panel leads to its rows in the table of all problems.
std::string result_rows(const Result& result, const Series& series, bool is_target) {
  const ProblemRecord& record = *result.record;
  const std::string head =
      fmt::format(R"(<tr{}><td><a href="#{}"{}>{}</a>{})", search_attributes(result), result.anchor,
                  is_target ? " id=\"" + result.anchor + '"' : "",
                  xml_text(result.label.empty() ? "its one problem" : result.label), doubt_note(record, result.entry));
  if (!result.entry)
    return fmt::format("{}<td colspan=\"5\" class=\"bad\">{}\n", head, xml_text(why_unanswered(record)));
  const Entry& entry = *result.entry;
  return fmt::format("{}{}{}<tr class=\"paste\"><td colspan=\"6\">{}\n", head, time_cells(entry),
                     rate_cell(entry, series.ceilings), code_block(cpp_of(record, entry.best)));
}

std::string failure_note(const Series& series) {
  std::map<Status, int> counts;
  for (const Result& result : series.latest) {
    for (const Measurement& measurement : result.record->measurements()) {
      if (measurement.status > Status::skipped) ++counts[measurement.status];
    }
  }
  std::string html;
  for (const auto& [status, count] : counts)
    html += fmt::format(R"( <span class="bad">{} {}</span>)", count, to_string(status));
  return html;
}

}  // namespace

std::string sort_keys(const WorkloadResults& workload) {
  return fmt::format(R"( data-workload="{}" data-gain="{}" data-number="{}")", xml_text(workload.name),
                     largest_gain(workload), workload.number);
}

std::string series_key(const WorkloadResults& workload, const Series& series) {
  return fmt::format(R"( data-series="{}.{}")", workload.number, &series - workload.series.data());
}

std::string time_cells(const Entry& entry) {
  return fmt::format(R"(<td class="n">{}<td class="n">{}{})",
                     entry.default_seconds ? format_time(*entry.default_seconds) : "–", format_time(entry.best.seconds),
                     gain_cells(entry));
}

std::string doubt_note(const ProblemRecord& record, const std::optional<Entry>& entry) {
  const auto words = doubts_about(record, entry);
  return words.empty() ? "" : fmt::format(R"( <span class="bad">{}</span>)", fmt::join(words, ", "));
}

std::string link_html(const Result& result, const std::string& text) {
  return fmt::format(R"(<a href="#{}">{}</a>)",
                     result.has_panel ? result.anchor : anchor_of(result.record->id.workload), xml_text(text));
}

std::string answer_table(const std::vector<WorkloadResults>& outline, bool names_machines) {
  const std::size_t max_problems = outline.size() > 3 ? most_opening_problems / 2 : most_opening_problems;
  std::string body;
  for (const WorkloadResults& workload : outline) {
    for (const Series& series : workload.series) {
      if (std::ranges::all_of(series.latest, &Result::is_in_program)) continue;
      const auto shown = most_notable(series, std::min(max_problems, series.panels()));
      std::vector<std::string> notes{workload.shared,
                                     names_machines || workload.series.size() > 1 ? series.hardware : ""};
      if (shown.size() < series.latest.size())
        notes.push_back(fmt::format("the {} of {} problems that gain most", shown.size(), series.latest.size()));
      std::erase(notes, "");
      body += fmt::format(
          R"(<tbody{}{}><tr class="workload"><th colspan="6"><a href="#{}">{}</a> <span class="dim">{}</span>{})",
          sort_keys(workload), series_key(workload, series), anchor_of(workload.name), xml_text(workload.name),
          xml_text(fmt::to_string(fmt::join(notes, " · "))), failure_note(series));
      for (const Result* result : shown) body += result_rows(*result, series, false);
      if (shown.size() < series.latest.size())
        body += R"(<tr class="elsewhere" hidden><td colspan="6" class="dim">Its section has the problems that match.)";
    }
  }
  return body.empty() ? "" : "<div class=\"answers\">" + result_table(body) + "</div>\n";
}

std::string problem_table(const Series& series) {
  constexpr std::size_t max_problems = 200;
  auto shown = most_notable(series, max_problems);
  std::ranges::sort(shown);
  std::string body;
  for (const Result* result : shown) body += result_rows(*result, series, !result->has_panel);
  if (series.latest.size() > max_problems)
    body += fmt::format(R"(<tr><td colspan="6" class="dim">These {} gain most; table.json has all.)", max_problems);
  return result_table(body);
}

std::string problem_answer(const Result& result) {
  if (!result.entry) return fmt::format("<p class=\"bad\">{}</p>\n", xml_text(why_unanswered(*result.record)));
  const Entry& entry = *result.entry;
  const std::string of_default =
      fmt::format("The default, {}, {}.", entry.default_config.text(),
                  entry.default_seconds ? "takes " + format_time(*entry.default_seconds) : "is not correct here");
  const std::string best =
      entry.best.config == entry.default_config
          ? "It is kept."
          : fmt::format("The winner, {}, takes {}.", entry.best.config.text(), format_time(entry.best.seconds));
  const std::string source = source_of(*result.record);
  const std::string missed = missed_gain(entry);
  return fmt::format("<p>{} {}{}</p>{}{}\n", xml_text(of_default), xml_text(best),
                     source.empty() ? "" : " The kernel is in <span class=\"source\">" + xml_text(source) + "</span>.",
                     missed.empty() ? "" : "<p>" + xml_text(missed) + ".</p>",
                     code_block(cpp_of(*result.record, entry.best)));
}

std::string machine_table(const std::vector<ReportedRun>& runs) {
  std::string body;
  for (const ReportedRun& run : runs) {
    std::map<std::string, std::vector<const Machine*>> by_device;
    for (const Machine& machine : run.journal->machines()) by_device[device_name(machine)].push_back(&machine);
    for (const auto& [device, machines] : by_device) {
      body += fmt::format("<tr><td>{}<td>{}<td>{}", xml_text(run.name), xml_text(date_of(run)),
                          xml_text(devices_in_words(machines)));
      for (const char* fact : {world_fact, "binding", "kokkos", "compiler", "build"}) {
        std::set<Value> values;
        for (const Machine* machine : machines) {
          if (const Value* value = machine->facts.find(fact)) values.insert(*value);
        }
        body += values.empty() ? "<td>–" : "<td>";
        for (const Value& value : values) body += "<div>" + xml_text(value.text()) + "</div>";
      }
      body += '\n';
    }
  }
  return in_table(
      "<thead><tr><th>Run<th>Started (UTC)<th>Machine<th>Ranks<th>Binding<th>Kokkos<th>Compiler<th>Build</thead>",
      body);
}

}  // namespace teamtune::plots
