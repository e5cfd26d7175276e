#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "frame.hpp"
#include "programs.hpp"
#include "search.hpp"
#include "sections.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune::plots {
namespace {

using Sites = std::vector<const SiteOutcome*>;

constexpr std::size_t unfolded_winners = 10;
constexpr std::size_t unfolded_others = 3;
// More than any of these tables has.
constexpr int all_columns = 9;

template <class SecondsOf>
double total(const Sites& sites, const SecondsOf& seconds_of) {
  return std::transform_reduce(sites.begin(), sites.end(), 0.0, std::plus<>(),
                               [&](const SiteOutcome* site) { return std::invoke(seconds_of, site); });
}

std::string signed_time(double seconds) {
  return seconds == 0 ? "0 s" : (seconds < 0 ? "−" : "") + format_time(std::abs(seconds));
}

std::string estimate_cell(const SiteOutcome& site, double seconds) {
  return site.launches > 0 ? R"(<td class="n saved">)" + signed_time(seconds) : R"(<td class="n dim">not timed)";
}

std::string group_start(const std::string& text, const std::string& note) {
  return fmt::format(
      R"(<tbody data-group data-fold="{}"><tr class="reason"><th colspan="{}">{} <span class="dim">{}</span>)",
      unfolded_others, all_columns, xml_text(text), note);
}

std::string with_capital(std::string text) {
  if (!text.empty() && text.front() >= 'a' && text.front() <= 'z') text.front() -= 'a' - 'A';
  return text;
}

std::string how_estimated(const ProgramSurvey* survey) {
  if (survey == nullptr)
    return "This journal has no count of launches, so the seconds that each winner saves in a run are not known. "
           "Tuning again in the same folder adds them.";
  return fmt::format(
      "A saving is an estimate: a kernel's launches times what its winner saves on one, or less where they took less "
      "time. "
      "Launches and shares come from one untuned run that timed each launch{}. The coloured end of a bar is what is "
      "saved.",
      survey->processes > 1 ? fmt::format(", as the mean of its {} processes", survey->processes) : "");
}

}  // namespace

SiteTables::SiteTables(const ReportedProgram& program, const std::vector<const Result*>& results)
    : program_(program.tuned), hardware_(program.hardware) {
  for (const Result* result : results) results_[result->record] = result;
  for (const SiteOutcome& site : program_.sites) longest_seconds_ = std::max(longest_seconds_, site.seconds);
}

std::string SiteTables::share_of_run(double seconds) const {
  const double percent = 100 * seconds / program_.survey->seconds;
  return percent < 0.05 ? "under 0.1%" : fmt::format("{:.1f}%", percent);
}

std::string SiteTables::head(std::string_view further_columns) const {
  return fmt::format("<thead><tr><th>Kernel{}{}</thead>",
                     program_.survey != nullptr ? R"(<th class="n">Share of the run<th class="n">Launches)" : "",
                     further_columns);
}

std::string SiteTables::row_start(const SiteOutcome& site) const {
  const Findable row = site.record != nullptr ? findable(*site.record, site.entry, hardware_)
                                              : Findable{.name = site.id.workload,
                                                         .words = {site.id.text()},
                                                         .verdicts = {not_tuned_verdict},
                                                         .machine = hardware_};
  const auto result = results_.find(site.record);
  const std::string source = site.source();
  return fmt::format(
      R"(<tr{}><td>{} <span class="dim">{}</span>{}{}{})", search_attributes(row),
      result != results_.end() ? link_html(*result->second, site.id.workload) : xml_text(site.id.workload),
      xml_text(site.id.problem.text()), site.record != nullptr ? doubt_note(*site.record, site.entry) : "",
      source.empty() ? "" : "<div class=\"source\">" + xml_text(source) + "</div>", share_cells(site));
}

// The bar is the kernel's time, and its coloured end what the winner saves of that.
std::string SiteTables::share_cells(const SiteOutcome& site) const {
  if (program_.survey == nullptr) return {};
  if (site.launches == 0) return R"(<td class="n dim">–<td class="n dim">–)";
  const auto width = [&](double seconds) { return longest_seconds_ > 0 ? 100 * seconds / longest_seconds_ : 0; };
  return fmt::format(
      R"(<td class="n">{}<span class="bar"><i style="width:{:.1f}%"></i><i style="width:{:.1f}%"></i></span><td class="n">{})",
      share_of_run(site.seconds), width(site.seconds - site.saved_seconds()), width(site.saved_seconds()),
      Value(std::round(10 * site.launches) / 10).text());
}

std::string SiteTables::winner_rows(const SiteOutcome& site, bool is_open) const {
  const Entry& entry = *site.entry;
  std::string html = row_start(site) + time_cells(entry);
  if (program_.survey != nullptr) html += estimate_cell(site, site.saved_seconds());
  return html + fmt::format("<tr class=\"paste\"><td colspan=\"{}\"><details{}><summary>{}</summary>{}</details>\n",
                            all_columns, is_open ? " open" : "",
                            "C++ for " + xml_text(changes_from(entry.default_config, entry.best.config).text()),
                            code_block(cpp_of(*site.record, entry.best)));
}

std::string SiteTables::totals() const {
  if (program_.survey == nullptr) return {};
  const auto row = [](const std::string& name, const std::string& note, double seconds) {
    return fmt::format(R"(<tr><td colspan="7">{} <span class="dim">{}</span><td class="n saved">{})"
                       "\n",
                       name, note, signed_time(seconds));
  };
  Sites timed = those_where(program_.sites, &SiteOutcome::has_winner);
  const std::size_t untimed = std::erase_if(timed, [](const SiteOutcome* site) { return site->launches == 0; });
  const double estimated = total(timed, &SiteOutcome::saved_seconds);
  std::string html;
  if (!timed.empty()) {
    html += row("Estimated for " + counted(timed.size(), "winner"),
                "with " + share_of_run(total(timed, &SiteOutcome::seconds)) + " of the run", estimated);
  }
  // A program's own figure may leave out some of its launches, or be no time at all.
  if (const auto& proof = program_.proof; proof && !program_.survey->has_own_figure) {
    const double measured = proof->default_time() - proof->time();
    const Ratio speedup = proof->speedup().interval();
    const auto saved_at = [&](double factor) { return signed_time(proof->default_time() * (1 - (1 / factor))); };
    if (!timed.empty()) {
      html += row("Remainder",
                  (untimed > 0 ? counted(untimed, "untimed winner") + ", " : "") +
                      "noise, and what single launches do not show, such as caches and overlap",
                  measured - estimated);
    }
    html += row("Measured in whole runs", "95% interval " + saved_at(speedup.low) + " to " + saved_at(speedup.high),
                measured);
  }
  return "<tfoot>" + html + "</tfoot>";
}

std::string SiteTables::savings() const {
  const Sites winners = those_where(program_.sites, &SiteOutcome::has_winner);
  if (winners.empty()) return {};
  std::string body = fmt::format(R"(<tbody data-fold="{}">)", unfolded_winners);
  for (const SiteOutcome* site : winners) body += winner_rows(*site, site == winners.front());
  const std::string columns = std::string(time_columns) + (program_.survey != nullptr ? R"(<th class="n">Saved)" : "");
  return fmt::format("<p class=\"dim\">{}</p>\n", how_estimated(program_.survey)) +
         in_table(head(columns), body + "</tbody>" + totals());
}

std::string SiteTables::left_alone() const {
  auto groups = grouped(those_where(program_.sites, std::not_fn(&SiteOutcome::has_winner)),
                        [](const SiteOutcome* site) { return site->why_left_alone; });
  std::ranges::stable_sort(groups, std::greater<>(),
                           [](const Sites& group) { return total(group, &SiteOutcome::seconds); });
  std::string body;
  for (const Sites& group : groups) {
    const double seconds = total(group, &SiteOutcome::seconds);
    body += group_start(
        with_capital(group.front()->why_left_alone),
        counted(group.size(), "problem") + (seconds > 0 ? ", " + share_of_run(seconds) + " of the run" : ""));
    for (const SiteOutcome* site : group) {
      std::optional<double> each = site->entry ? site->entry->default_seconds : std::nullopt;
      if (!each && site->launches > 0) each = site->seconds / site->launches;
      body += fmt::format("{}<td class=\"n\">{}\n", row_start(*site), each ? format_time(*each) : "–");
    }
  }
  return groups.empty() ? "" : in_table(head(R"(<th class="n">A launch)"), body);
}

std::string SiteTables::openings() const {
  Sites sites = those_where(program_.sites, &SiteOutcome::has_withheld);
  if (sites.empty()) return {};
  std::ranges::stable_sort(sites, std::greater<>(), &SiteOutcome::withheld_seconds);
  const bool has_survey = program_.survey != nullptr;
  std::string body;
  for (const Sites& group : grouped(sites, [](const SiteOutcome* site) { return site->entry->withheld->needs; })) {
    const double seconds = total(group, &SiteOutcome::withheld_seconds);
    body += group_start(
        with_capital(group.front()->entry->withheld->needs),
        counted(group.size(), "problem") + (seconds > 0 ? ", about " + format_time(seconds) + " a run" : ""));
    for (const SiteOutcome* site : group) {
      const Rival& rival = *site->entry->withheld;
      body += fmt::format("{}<td>{}<td class=\"n gain\">{}<td class=\"interval\">{}{}\n", row_start(*site),
                          xml_text(changes_from(site->entry->default_config, rival.config).text()),
                          format_factor(rival.speedup.value), format_factors(rival.speedup),
                          has_survey ? estimate_cell(*site, site->withheld_seconds()) : "");
    }
  }
  return "<p class=\"dim\">These configs were faster than what the table has, but are right only for some kernels. "
         "They can win once you have checked the kernel and opened them. With a flag, tune into a new folder.</p>\n" +
         in_table(head(std::string(R"(<th>Config<th class="n">Further speed-up<th>95% interval)") +
                       (has_survey ? R"(<th class="n">Would save)" : "")),
                  body);
}

}  // namespace teamtune::plots
