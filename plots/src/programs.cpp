#include "programs.hpp"

#include <fmt/format.h>

#include "frame.hpp"
#include "hardware.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune::plots {
namespace {

constexpr const char* untimed_text = "No whole run has timed the winners that the table has now";

// At the risk that the interval shows.
bool has_gain(const ProgramProof& proof) {
  return !proof.winners.empty() && is_faster(proof.speedup(), {.risk = 0.025, .threshold = tie_margin});
}

std::string headline(const TunedProgram& program) {
  if (!program.proof) {
    return fmt::format("<p class=\"warning\">{}. To finish, tune <code>{}</code> again in the same folder.</p>\n",
                       untimed_text, xml_text(program.command));
  }
  const ProgramProof& proof = *program.proof;
  std::string times = format_time(proof.default_time());
  std::string verdict = R"(<span class="dim">with no winner</span>)";
  std::string method;
  if (!proof.winners.empty()) {
    times += " → " + format_time(proof.time());
    verdict = has_gain(proof) ? fmt::format(R"(<span class="gain">{} as fast</span>)",
                                            format_factor(proof.speedup().interval().value))
                              : R"(<span class="dim">no gain that whole runs can show</span>)";
    method = fmt::format(" The interval is at 95%, from {} each way.", counted(proof.seconds.size(), "whole run"));
  }
  if (program.survey != nullptr && program.survey->has_own_figure)
    method += " The times come from the figure that the program prints.";
  return fmt::format("<p class=\"headline\"><span>{}</span> {}</p>\n<p>{}.<span class=\"dim\">{}</span></p>\n", times,
                     verdict, xml_text(program_sentence(proof)), method);
}

std::string program_row(const ReportedProgram& program) {
  const auto& proof = program.tuned.proof;
  const std::string start = fmt::format(R"(<tr><td><a href="#{}">{}</a><td>{})", program.anchor,
                                        xml_text(program.tuned.command), xml_text(program.hardware));
  if (!proof) return fmt::format("{}<td colspan=\"4\" class=\"bad\">{}\n", start, untimed_text);
  const Ratio speedup = proof->speedup().interval();
  return fmt::format("{}<td class=\"n\">{}<td class=\"n\">{}<td class=\"n{}\">{}<td class=\"interval\">{}\n", start,
                     format_time(proof->default_time()), format_time(proof->time()), has_gain(*proof) ? " gain" : "",
                     format_factor(speedup.value), proof->winners.empty() ? "no winner" : format_factors(speedup));
}

std::string next_commands(const ReportedProgram& program) {
  if (!program.tuned.proof || program.tuned.proof->winners.empty()) return {};
  const std::string& folder = program.run->folder_in_shell;
  return "<p>Run the program with this table:</p>" +
         code_block(fmt::format("teamtune run {} -- {}", folder, program.tuned.command)) +
         "<p>To ship the result, write headers with which it runs tuned without teamtune:</p>" +
         code_block(fmt::format("teamtune export {} --standalone --out tuned-headers", folder));
}

}  // namespace

std::vector<ReportedProgram> programs_in(const std::vector<ReportedRun>& runs) {
  std::vector<ReportedProgram> programs;
  for (const ReportedRun* run : oldest_first(runs)) {
    for (TunedProgram& tuned : tuned_programs(*run->journal)) {
      const std::string hardware = name_among(runs, *run->journal, *tuned.machine);
      const std::string anchor = percent_encoded(tuned.command + " on " + hardware, "_-.");
      ReportedProgram program{.tuned = std::move(tuned), .run = run, .hardware = hardware, .anchor = anchor};
      const auto earlier = std::ranges::find(programs, anchor, &ReportedProgram::anchor);
      if (earlier == programs.end()) {
        programs.push_back(std::move(program));
      } else if (program.tuned.proof || !earlier->tuned.proof) {
        *earlier = std::move(program);
      }
    }
  }
  return programs;
}

std::string program_headlines(const std::vector<ReportedProgram>& programs) {
  if (programs.size() < 2) return programs.empty() ? "" : headline(programs.front().tuned);
  std::string body;
  for (const ReportedProgram& program : programs) body += program_row(program);
  return "<div class=\"programs\">" +
         in_table(R"(<thead><tr><th>Program<th>Machine<th class="n">Before<th class="n">After<th class="n">Speed-up)"
                  "<th>95% interval</thead>",
                  body) +
         "</div>\n";
}

std::string program_sections(const std::vector<ReportedProgram>& programs, const std::vector<const Result*>& results,
                             bool names_machines) {
  const bool has_several = programs.size() > 1;
  std::string html;
  for (const ReportedProgram& program : programs) {
    const std::string whose = fmt::format(R"( <span class="dim">on {}</span>)", xml_text(program.hardware));
    const auto part = [&](const char* name, const char* title, const std::string& content) {
      if (content.empty()) return std::string();
      return fmt::format("<section class=\"{0}\" data-group><h{1}>{2}{3}</h{1}>\n{4}</section>\n", name,
                         has_several ? 3 : 2, title, names_machines ? whose : "", content);
    };
    html += fmt::format(R"(<section class="program" id="{}" data-group>)", program.anchor);
    if (has_several)
      html += fmt::format("<h2>{}{}</h2>\n{}", xml_text(program.tuned.name), whose, headline(program.tuned));
    if (!program.tuned.sites.empty()) {
      const SiteTables tables(program, results);
      html += part("savings", "Where the time was saved", tables.savings()) +
              part("left-alone", "What was left alone, and why", tables.left_alone()) +
              part("openings", "What more freedom would gain", tables.openings()) +
              part("next", "What to do next", next_commands(program));
    }
    html += "</section>\n";
  }
  return html;
}

}  // namespace teamtune::plots
