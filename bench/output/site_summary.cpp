#include "output/site_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "output/summary.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

std::vector<const ProblemRecord*> records_met(const Journal& journal, const std::vector<SiteEvent>& events) {
  std::vector<const ProblemRecord*> records;
  for (const SiteEvent& event : events) {
    const ProblemRecord* record = event.kind == SiteEvent::Kind::met ? journal.find(event.id) : nullptr;
    if (record != nullptr && std::ranges::count(records, record) == 0) records.push_back(record);
  }
  return records;
}

// Why sites, or some of their sizes, have no problem in the summary: the sites for each reason.
std::map<std::string, std::set<std::string>> notes_on(const Request& request, const Journal& journal,
                                                      const std::vector<SiteEvent>& events) {
  using enum SiteEvent::Kind;
  std::set<std::string> explained;
  std::set<std::string> tuned;
  std::set<std::string> waiting;
  for (const SiteEvent& event : events) {
    if (event.kind == met || event.kind == passed_over) explained.insert(site_name(event.id));
    if (event.kind == waits) waiting.insert(site_name(event.id));
    if (const ProblemRecord* record = event.kind == met ? journal.find(event.id) : nullptr;
        record != nullptr && !record->confirmation.empty())
      tuned.insert(site_name(event.id));
  }
  std::map<std::string, std::set<std::string>> notes;
  for (const SiteEvent& event : events) {
    if (event.kind == passed_over || (event.kind == waits && !tuned.contains(site_name(event.id)))) {
      notes[event.text].insert(event.id.text());
    } else if (event.kind == met && journal.find(event.id) == nullptr && !waiting.contains(site_name(event.id))) {
      notes["it was not started; the same command goes on from there"].insert(event.id.text());
    } else if (event.kind == reached && wants_site(request, event.id.workload) &&
               !explained.contains(site_name(event.id))) {
      notes[std::string("it had no launch with any work") +
            (request.skipped_launches > 0 ? " after those that --skip passes" : "")]
          .insert(event.id.text());
    }
  }
  return notes;
}

}  // namespace

bool print_site_summary(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  constexpr std::size_t few_sites = 8;
  auto records = records_met(journal, events);
  // A note says why these have nothing.
  std::erase_if(records, [&](const ProblemRecord* record) {
    return record->measurements().empty() && record->abandoned.empty() &&
           std::ranges::any_of(events, [&](const SiteEvent& event) {
             return event.kind == SiteEvent::Kind::waits && site_name(event.id) == site_name(record->id);
           });
  });
  fmt::print("{}",
             summarize(journal, records,
                       request.details || records.size() <= few_sites ? Detail::always : Detail::for_few_problems));
  for (const auto& [reason, sites] : notes_on(request, journal, events)) {
    fmt::print("note: {} '{}': {}\n", sites.size() == 1 ? "site" : "sites",
               printable(fmt::to_string(fmt::join(sites, "', '"))), printable(reason));
  }
  return std::ranges::any_of(records, [](const ProblemRecord* record) { return !record->confirmation.empty(); });
}

}  // namespace teamtune
