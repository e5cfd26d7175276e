#include "output/site_survey.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "platform/process/command_line.hpp"
#include "runtime/by_site.hpp"
#include "runtime/site/shares.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

// Each process reports a site once.
std::int64_t processes_in(const std::vector<SiteEvent>& events) {
  std::map<std::string, std::int64_t> reports;
  std::int64_t most = 1;
  for (const SiteEvent& event : events) {
    if (event.kind == SiteEvent::Kind::reached) most = std::max(most, ++reports[event.id.key()]);
  }
  return most;
}

// Also of the sites that the request does not name.
std::vector<Share> all_shares(SitePlan plan, const std::vector<SiteEvent>& events) {
  plan.request.workloads.clear();
  share_out(plan, events, HUGE_VAL);
  return plan.shares;
}

using Notes = BySite<const SiteNote*>;

// One that is not about some of its sizes only.
const SiteNote* note_on_site(const ProblemId& id, const Notes& notes) {
  for (const auto& [problem, note] : notes.of_site(id)) {
    if (problem == site_of(id).problem) return note;
  }
  return nullptr;
}

// An earlier command's problems have these launches too, unless the site has turned out to be another.
BySite<ProblemId> tuned_problems(const Journal& journal, const std::set<const ProblemRecord*>& met,
                                 const Notes& notes) {
  BySite<ProblemId> problems;
  for (const ProblemRecord& record : journal.problems()) {
    const bool is_here = journal.machines_of_last_command().contains(record.id.machine);
    if (met.contains(&record) || (is_here && note_on_site(record.id, notes) == nullptr))
      problems.add(record.id, record.id);
  }
  return problems;
}

std::string why_not_tuned(const ProblemId& id, const Request& request, const Notes& notes) {
  if (!wants_site(request, id.workload)) return "the command names other sites";
  const SiteNote* const* of_size = notes.find(id);
  const SiteNote* note = of_size != nullptr ? *of_size : note_on_site(id, notes);
  return note != nullptr ? note->reason : "";
}

}  // namespace

std::vector<const ProblemRecord*> records_met(const Journal& journal, const std::vector<SiteEvent>& events) {
  std::vector<const ProblemRecord*> records;
  std::set<const ProblemRecord*> seen;
  for (const SiteEvent& event : events) {
    const ProblemRecord* record = event.kind == SiteEvent::Kind::met ? journal.find(event.id) : nullptr;
    if (record != nullptr && seen.insert(record).second) records.push_back(record);
  }
  return records;
}

std::vector<SiteNote> site_notes(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  using enum SiteEvent::Kind;
  std::set<std::string> explained;
  std::set<std::string> tuned;
  // With the reason for its latest launch.
  std::map<std::string, std::string> waiting;
  for (const SiteEvent& event : events) {
    if (event.kind == met || event.kind == passed_over) explained.insert(site_name(event.id));
    if (event.kind == waits) waiting[site_name(event.id)] = event.text;
    if (const ProblemRecord* record = event.kind == met ? journal.find(event.id) : nullptr;
        record != nullptr && !record->confirmation.empty())
      tuned.insert(site_name(event.id));
  }
  std::vector<SiteNote> notes;
  std::set<std::pair<std::string, std::string>> said;
  const auto note = [&](const ProblemId& id, const std::string& reason) {
    if (said.emplace(id.text(), reason).second)
      notes.push_back({.id = {.machine = {}, .workload = id.workload, .problem = id.problem}, .reason = reason});
  };
  for (const SiteEvent& event : events) {
    if (event.kind == passed_over || (event.kind == waits && !tuned.contains(site_name(event.id)))) {
      note(event.id, event.kind == waits ? waiting[site_name(event.id)] : event.text);
    } else if (event.kind == met && journal.find(event.id) == nullptr && !waiting.contains(site_name(event.id))) {
      note(event.id, "it was not started; the same command goes on from there");
    } else if (event.kind == reached && wants_site(request, event.id.workload) &&
               !explained.contains(site_name(event.id))) {
      note(event.id, std::string("it had no launch with any work") +
                         (request.skipped_launches > 0 ? " after those that --skip passes" : ""));
    }
  }
  return notes;
}

ProgramSurvey survey_of(const SurveyRun& run, const SitePlan& plan, const Journal& journal,
                        const std::vector<SiteEvent>& events) {
  const Request& request = plan.request;
  const std::vector<SiteNote> notes = site_notes(request, journal, events);
  const std::vector<const ProblemRecord*> met = records_met(journal, events);
  Notes notes_by_site;
  for (const SiteNote& note : notes) notes_by_site.add(note.id, &note);
  const BySite<ProblemId> problems = tuned_problems(journal, {met.begin(), met.end()}, notes_by_site);
  std::vector<SurveyedSite> sites;
  std::map<std::string, std::size_t> places;
  const auto site_for = [&](const ProblemId& id) -> SurveyedSite& {
    const auto [place, is_new] = places.try_emplace(id.key(), sites.size());
    return is_new ? sites.emplace_back(SurveyedSite{.id = id}) : sites[place->second];
  };
  for (const Share& share : all_shares(plan, run.events)) {
    const ProblemId* tuned = problems.find(share.id);
    SurveyedSite& site = site_for(tuned != nullptr ? *tuned : share.id);
    site.launches += share.launches;
    site.seconds += share.seconds;
  }
  for (const ProblemRecord* record : met) site_for(record->id);
  std::set<std::pair<std::string, std::string>> reasons;
  for (SurveyedSite& site : sites) {
    const ProblemRecord* record = journal.find(site.id);
    if (record == nullptr || (record->measurements().empty() && record->abandoned.empty()))
      site.reason = why_not_tuned(site.id, request, notes_by_site);
    reasons.emplace(site_name(site.id), site.reason);
  }
  // A note may be about a site that was not timed, or about only some launches of one that was tuned.
  for (const SiteNote& note : notes) {
    if (problems.find(note.id) == nullptr && reasons.emplace(site_name(note.id), note.reason).second)
      sites.push_back({.id = note.id, .reason = note.reason});
  }
  return {.machine = journal.machine_of_last_command(),
          .command = printable(shell_text(request.application)),
          .program = program_name(request.application),
          .seconds = run.seconds,
          .processes = processes_in(run.events),
          .has_own_figure = !request.figure.time_from.empty() || !request.figure.rate_from.empty(),
          .sites = sites};
}

}  // namespace teamtune
