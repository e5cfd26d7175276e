#include "tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <teamtune/escape.hpp>
#include <teamtune/text.hpp>

#include "chart.hpp"
#include "frame.hpp"
#include "journal/failures.hpp"
#include "journal/machine.hpp"
#include "measure/contest.hpp"

namespace teamtune::plots {
namespace {

constexpr std::string_view result_columns =
    R"(<thead><tr><th>Problem<th class="n">Default<th class="n">Best<th class="n">Speed-up<th>95% interval)"
    R"(<th class="n">Bandwidth<th class="n" title="Of this machine's bandwidth ceiling">Of ceiling</thead>)";

std::string code_block(const std::string& code) {
  std::string html;
  for (std::size_t start = 0, end = 0; end != std::string::npos && !code.empty(); start = end + 1) {
    end = code.find('\n', start);
    html += "<code>" + xml_text(code.substr(start, end - start)) + "</code>";
  }
  return html;
}

std::string gain_cells(const Entry& entry) {
  if (!entry.speedup) return R"(<td class="n">–<td class="dim">the default is not correct here)";
  const auto interval = [&](const Ratio& gain) {
    return fmt::format(R"({} to {} <span class="dim">{}</span>)", format_factor(gain.low), format_factor(gain.high),
                       scope_of_interval(entry.processes));
  };
  if (entry.contender) {
    return fmt::format(R"(<td class="n bad">undecided<td>too noisy to tell: {} may give {})",
                       xml_text(entry.contender->config.text()), interval(entry.contender->speedup));
  }
  if (entry.finding == Finding::undecided)
    return R"(<td class="n bad">undecided<td>nothing has beaten the default so far)";
  if (entry.best.config == entry.default_config)
    return R"(<td class="n">1×<td class="dim">no gain: the default is kept)";
  return fmt::format(R"(<td class="n gain">{}<td>{})", format_factor(entry.speedup->value), interval(*entry.speedup));
}

std::string rate_cells(const Entry& entry, double ceiling) {
  const double rate = entry.work.bytes / entry.best.seconds;
  if (!std::isnormal(rate)) return R"(<td class="n dim">–<td class="n dim">–)";
  const std::string share =
      ceiling > 0 ? fmt::format(R"({:.0f}% <meter value="{:.3f}"></meter>)", 100 * rate / ceiling, rate / ceiling)
                  : "–";
  return fmt::format(R"(<td class="n">{} GB/s<td class="n">{})", format_giga(rate), share);
}

std::string why_unanswered(const ProblemRecord& record) {
  if (!record.abandoned.empty()) return "could not be set up: " + record.abandoned;
  const auto& all = record.measurements();
  const bool has_cause = !record.finished.empty() && !all.empty() && !all.front().reason.empty();
  return why_no_entry(record) + "; " + status_counts(record) + (has_cause ? "; the first: " + all.front().reason : "");
}

std::string doubts(const ProblemRecord& record, const Entry& entry) {
  std::vector<std::string_view> words;
  if (is_unverified(entry.best.facts)) words.emplace_back("unverified");
  if (entry.was_busy) words.emplace_back("busy machine");
  if (record.finished.empty()) words.emplace_back("cut short");
  if (entry.best.facts.find(crashes_fact) != nullptr) words.emplace_back("the best config crashed once");
  return words.empty() ? "" : fmt::format(R"( <span class="bad">{}</span>)", fmt::join(words, ", "));
}

std::string result_rows(const Result& result, double ceiling) {
  const ProblemRecord& record = *result.record;
  const std::string head = "<tr><td>" + xml_text(result.label) + (result.entry ? doubts(record, *result.entry) : "");
  if (!result.entry)
    return fmt::format("{}<td colspan=\"6\" class=\"bad\">{}\n", head, xml_text(why_unanswered(record)));
  const Entry& entry = *result.entry;
  return fmt::format(R"({}<td class="n">{}<td class="n">{}{}{}<tr class="paste"><td colspan="7">{})"
                     "\n",
                     head, entry.default_seconds ? format_time(*entry.default_seconds) : "–",
                     format_time(entry.best.seconds), gain_cells(entry), rate_cells(entry, ceiling),
                     code_block(cpp_of(record, entry.best)));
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

// The problems that gain most, in their own order. One with no correct default, or no answer, counts as most of all.
std::vector<const Result*> most_notable(const Series& series, std::size_t limit) {
  std::vector<const Result*> results;
  results.reserve(series.latest.size());
  for (const Result& result : series.latest) results.push_back(&result);
  std::ranges::stable_sort(results, std::greater<>(), [](const Result* result) {
    const auto& entry = result->entry;
    if (!entry || !entry->speedup) return HUGE_VAL;
    return entry->contender ? std::max(1.0, entry->contender->speedup.value) : entry->speedup->value;
  });
  results.resize(std::min(limit, results.size()));
  std::ranges::sort(results);
  return results;
}

}  // namespace

std::string anchor_of(std::size_t workload) { return fmt::format("workload-{}", workload + 1); }

std::string answer_table(const std::vector<WorkloadResults>& workloads) {
  const std::size_t max_problems = workloads.size() > 3 ? 3 : 6;
  const auto hardware_differs = [&](const WorkloadResults& workload) {
    return workload.series.size() > 1 || workload.series.front().hardware != workloads.front().series.front().hardware;
  };
  const bool name_hardware = std::ranges::any_of(workloads, hardware_differs);
  std::string body;
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    for (const Series& series : workloads[i].series) {
      std::vector<std::string> notes{workloads[i].shared, name_hardware ? series.hardware : ""};
      if (series.latest.size() > max_problems)
        notes.push_back(fmt::format("the {} of {} problems that gain most", max_problems, series.latest.size()));
      std::erase(notes, "");
      body += fmt::format(
          R"(<tbody><tr class="workload"><th colspan="7"><a href="#{}">{}</a> <span class="dim">{}</span>{})",
          anchor_of(i), xml_text(workloads[i].name), xml_text(fmt::to_string(fmt::join(notes, " · "))),
          failure_note(series));
      for (const Result* result : most_notable(series, max_problems)) body += result_rows(*result, series.ceiling);
    }
  }
  return in_table(result_columns, body);
}

std::string problem_table(const Series& series) {
  constexpr std::size_t max_problems = 200;
  std::string body;
  for (const Result* result : most_notable(series, max_problems)) body += result_rows(*result, series.ceiling);
  if (series.latest.size() > max_problems)
    body += fmt::format(R"(<tr><td colspan="7" class="dim">These {} gain most; table.json has all.)", max_problems);
  return in_table(result_columns, body);
}

std::string failure_table(const ProblemRecord& record) {
  constexpr std::size_t max_failures = 8;
  std::string body;
  std::size_t failures = 0;
  for (const Measurement& measurement : record.measurements()) {
    if (measurement.status <= Status::skipped || ++failures > max_failures) continue;
    body += fmt::format("<tr><td class=\"bad\">{}<td>{}<td>{}\n", to_string(measurement.status),
                        xml_text(measurement.config.text()), xml_text(measurement.reason));
  }
  if (failures > max_failures)
    body += fmt::format(R"(<tr><td colspan="3" class="dim">The journal has {} more.)", failures - max_failures);
  return failures == 0 ? "" : in_table("<thead><tr><th>Status<th>Config<th>Reason</thead>", body);
}

std::string machine_table(const std::vector<ReportedRun>& runs) {
  std::string body;
  for (const ReportedRun& run : runs) {
    for (const Machine& machine : run.journal->machines()) {
      body += fmt::format("<tr><td>{}<td>{}<td>{}", xml_text(run.name), xml_text(date_of(run)),
                          xml_text(hardware_name(machine)));
      for (const char* fact : {world_fact, "binding", "kokkos", "compiler", "build"})
        body += "<td>" + xml_text(machine.facts.text_or(fact, "–"));
      body += '\n';
    }
  }
  return in_table(
      "<thead><tr><th>Run<th>Started (UTC)<th>Machine<th>Ranks<th>Binding<th>Kokkos<th>Compiler<th>Build</thead>",
      body);
}

}  // namespace teamtune::plots
