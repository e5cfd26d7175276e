#include "output/site_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "output/site_survey.hpp"
#include "output/summary.hpp"
#include "output/winners.hpp"
#include "platform/process/command_line.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

// One line for each reason.
std::string notes_text(const std::vector<SiteNote>& notes) {
  std::map<std::string, std::set<std::string>> by_reason;
  for (const SiteNote& note : notes) by_reason[note.reason].insert(note.id.text());
  std::string text;
  for (const auto& [reason, sites] : by_reason) {
    text += fmt::format("note: {} '{}': {}\n", sites.size() == 1 ? "site" : "sites",
                        printable(fmt::to_string(fmt::join(sites, "', '"))), printable(reason));
  }
  return text;
}

}  // namespace

bool print_site_summary(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  constexpr std::size_t few_sites = 8;
  auto records = records_met(journal, events);
  // A note says why these have nothing.
  std::set<std::string> waiting;
  for (const SiteEvent& event : events) {
    if (event.kind == SiteEvent::Kind::waits) waiting.insert(site_name(event.id));
  }
  std::erase_if(records, [&](const ProblemRecord* record) {
    return record->measurements().empty() && record->abandoned.empty() && waiting.contains(site_name(record->id));
  });
  fmt::print("{}",
             summarize(journal, records,
                       request.details || records.size() <= few_sites ? Detail::always : Detail::for_few_problems));
  fmt::print("{}", notes_text(site_notes(request, journal, events)));
  for (const TunedProgram& program : tuned_programs(journal)) {
    if (program.machine->id == journal.machine_of_last_command() &&
        program.command == printable(shell_text(request.application)))
      fmt::print("{}", winners_as_cpp(program, request.details));
  }
  return std::ranges::any_of(records, [](const ProblemRecord* record) { return !record->confirmation.empty(); });
}

}  // namespace teamtune
