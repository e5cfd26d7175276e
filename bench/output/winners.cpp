#include "output/winners.hpp"

#include <fmt/format.h>

#include <ranges>

#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

std::string winner_text(const SiteOutcome& site) {
  const std::string source = site.source();
  const double saved = site.saved_seconds();
  std::string text =
      printable(fmt::format("{}{}: {:.2f}x{}", source.empty() ? "" : source + ": ", site.id.text(), gain_of(site.entry),
                            saved > 0 ? ", which saves about " + format_seconds(saved) + " a run" : ""));
  const std::string cpp = cpp_of(*site.record, site.entry->best);
  for (const auto line : std::views::split(cpp, '\n'))
    text += "\n    " + printable(std::string_view(line.begin(), line.end()));
  return "  " + text + '\n';
}

}  // namespace

std::string winners_as_cpp(const TunedProgram& program, bool lists_all) {
  constexpr std::size_t few = 3;
  const auto winners = those_where(program.sites, &SiteOutcome::has_winner);
  if (winners.empty()) return {};
  const std::size_t shown = lists_all ? winners.size() : std::min(few, winners.size());
  std::string text = "\nThe winners, to write into the source instead of using the table:\n";
  for (const SiteOutcome* site : winners | std::views::take(shown)) text += winner_text(*site);
  if (shown < winners.size())
    text += fmt::format("  and {} more, which report.html has, as does --details\n", winners.size() - shown);
  return text + '\n';
}

}  // namespace teamtune
