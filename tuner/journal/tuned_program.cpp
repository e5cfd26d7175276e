#include "journal/tuned_program.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "journal/failures.hpp"
#include "journal/machine.hpp"
#include "table/entries.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

// The launch that was tuned may have had more work than the others, so this is never more than the survey found.
double untuned_seconds(const SiteOutcome& site) {
  if (!site.entry || !site.entry->default_seconds) return 0;
  return std::min(site.seconds, site.launches * *site.entry->default_seconds);
}

template <class Items>
auto* about(Items& items, const std::string& machine, const std::string& command) {
  const auto found =
      std::ranges::find_if(items, [&](const auto& item) { return item.machine == machine && item.command == command; });
  return found == items.end() ? nullptr : &*found;
}

std::string why_no_winner(const SiteOutcome& site, const std::optional<ProgramProof>& proof) {
  if (site.record == nullptr) return "it was not tuned";
  if (!site.record->abandoned.empty()) return site.record->abandoned;
  if (site.record->confirmation.empty()) return why_no_entry(*site.record);
  if (!site.entry) return "the table has no entry for it from this build";
  const Entry& entry = *site.entry;
  if (entry.left_out) return "its winner is left out: " + entry.left_out->reason;
  if (entry.finding == Finding::undecided) return "undecided so far; the same command measures again";
  if (entry.best.config == entry.default_config)
    return entry.withheld ? "only a config that is not open beats the default" : "nothing really beats the default";
  if (proof && std::ranges::count(proof->winners, Winner{entry.id, entry.best.config}) == 0)
    return "another command found its winner after these whole runs; the same command runs them again";
  return {};
}

// Without a survey, a problem is known to be a command's only if it won there, or its machine ran no other command.
std::vector<SurveyedSite> sites_without_survey(const Journal& journal, const ProgramProof& proof) {
  const bool is_alone = std::ranges::count(journal.programs(), proof.machine, &ProgramProof::machine) == 1 &&
                        std::ranges::count(journal.surveys(), proof.machine, &ProgramSurvey::machine) == 0;
  std::vector<SurveyedSite> sites;
  for (const ProblemRecord& record : journal.problems()) {
    const auto is_its = [&](const Winner& winner) { return winner.id.key() == record.id.key(); };
    if ((is_alone && record.id.machine == proof.machine) || std::ranges::any_of(proof.winners, is_its))
      sites.push_back({.id = record.id});
  }
  return sites;
}

void add_sites(TunedProgram& program, const std::vector<SurveyedSite>& sites, const Journal& journal,
               const std::map<std::string, Entry>& entries) {
  const auto processes = static_cast<double>(program.survey != nullptr ? program.survey->processes : 1);
  for (const SurveyedSite& surveyed : sites) {
    SiteOutcome site{.id = surveyed.id,
                     .record = journal.find(surveyed.id),
                     .launches = static_cast<double>(surveyed.launches) / processes,
                     .seconds = surveyed.seconds / processes};
    if (const auto entry = entries.find(site.id.key()); entry != entries.end()) site.entry = entry->second;
    site.why_left_alone = site.entry || surveyed.reason.empty() ? why_no_winner(site, program.proof) : surveyed.reason;
    program.sites.push_back(std::move(site));
  }
  std::ranges::stable_sort(program.sites, std::greater<>(), [](const SiteOutcome& site) {
    const double each = site.entry ? site.entry->default_seconds.value_or(0) : 0;
    return std::tuple(site.saved_seconds(), site.seconds, each * (1 - (1 / gain_of(site.entry))), each);
  });
}

// Where no survey names the program. A first word without a folder may well be a launcher.
std::string name_without_survey(const Journal& journal, const ProgramProof& proof) {
  const auto is_its = [&](const ProblemRecord& record) { return record.id.machine == proof.machine; };
  const auto record = std::ranges::find_if(journal.problems(), is_its);
  if (record != journal.problems().end() && !is_for_sites(journal.machine(proof.machine).facts))
    return record->id.workload;
  const std::string first = proof.command.substr(0, proof.command.find_first_of(" '"));
  const std::size_t slash = first.rfind('/');
  return slash == std::string::npos ? proof.command : first.substr(slash + 1);
}

}  // namespace

double SiteOutcome::saved_seconds() const {
  return has_winner() ? untuned_seconds(*this) * (1 - (1 / gain_of(entry))) : 0;
}

double SiteOutcome::withheld_seconds() const {
  return has_withheld() ? untuned_seconds(*this) / gain_of(entry) * (1 - (1 / entry->withheld->speedup.value)) : 0;
}

std::string SiteOutcome::source() const { return record != nullptr ? source_of(*record) : ""; }

std::vector<TunedProgram> tuned_programs(const Journal& journal) {
  if (journal.programs().empty() && journal.surveys().empty()) return {};
  const std::vector<Entry> table = table_entries(journal);
  const std::vector<ProgramProof> proofs = programs_of(journal, table);
  std::map<std::string, Entry> entries;
  for (const Entry& entry : table) entries.emplace(entry.id.key(), entry);

  std::vector<TunedProgram> programs;
  const auto add = [&](const auto& line, const std::string& name, const ProgramSurvey* survey) {
    // A command that tuned nothing has described no machine.
    if (std::ranges::count(journal.machines(), line.machine, &Machine::id) == 0) return;
    TunedProgram program{
        .name = name, .command = line.command, .machine = &journal.machine(line.machine), .survey = survey};
    if (const ProgramProof* proof = about(proofs, line.machine, line.command)) program.proof = *proof;
    if (survey != nullptr) {
      add_sites(program, survey->sites, journal, entries);
    } else if (is_for_sites(program.machine->facts)) {
      add_sites(program, sites_without_survey(journal, *program.proof), journal, entries);
    }
    programs.push_back(std::move(program));
  };
  for (const ProgramSurvey& survey : journal.surveys()) add(survey, survey.program, &survey);
  for (const ProgramProof& proof : proofs) {
    if (about(journal.surveys(), proof.machine, proof.command) == nullptr)
      add(proof, name_without_survey(journal, proof), nullptr);
  }
  return programs;
}

}  // namespace teamtune
