#include "journal/merge.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <tuple>

#include "journal/failures.hpp"
#include "journal/proof.hpp"
#include "measure/interference.hpp"
#include "measure/verdict.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

enum class Source : std::uint8_t { peer, newer };

// A failure that happened only once may have come from outside, unless a program ended itself with it.
bool is_doubtful(const Measurement& measurement) {
  return was_fatal(measurement) && !measurement.reason.starts_with("exit status") &&
         measurement.facts.number_or(deaths_fact, 1) < 2;
}

bool is_same_result(const Measurement& a, const Measurement& b) {
  return a.config == b.config && a.status == b.status && a.seconds == b.seconds;
}

bool replaces(const Measurement& theirs, const Measurement& ours, Source source) {
  if (ours.status == Status::wrong || is_same_result(theirs, ours)) return false;
  if (theirs.status == Status::wrong) return true;
  if (ours.status == Status::ok && was_fatal(theirs)) return !is_doubtful(theirs);
  return source == Source::newer || (theirs.status == Status::ok && is_doubtful(ours));
}

// Confirmations from different runs cannot be pooled, so they are weighed by the first pass that both now share, of
// the finalists that `counts`. One that has a failed finalist, or lacks a default that works, comes after any other.
// Of equals, one that is undecided comes last.
std::tuple<int, double, bool> rank_of(const Confirmation& confirmation, const ProblemRecord& record,
                                      const std::function<bool(const Settings&)>& counts) {
  const auto works = [&](const Settings& config) {
    return record.find(config) != nullptr && record.find(config)->status == Status::ok;
  };
  double fastest = std::numeric_limits<double>::infinity();
  if (confirmation.empty() || !std::ranges::all_of(confirmation, works, &Measurement::config))
    return {2, fastest, false};
  for (const Measurement& finalist : confirmation) {
    if (counts(finalist.config)) fastest = std::min(fastest, quiet_time(record.find(finalist.config)->seconds));
  }
  const auto baseline = finalist_index(confirmation, record.default_config);
  return {works(record.default_config) && !baseline ? 1 : 0, fastest,
          baseline && challenge_to(*baseline, FinalistTimes(confirmation)).finding == Finding::undecided};
}

void merge_confirmation(JournalWriter& target, const ProblemRecord& into, const ProblemRecord& from, Source source) {
  const auto theirs = rank_of(from.confirmation, into, [](const Settings& /*config*/) { return true; });
  // Two searches of the same axes try different configs, and the later one still replaces the earlier.
  const bool is_retuned = !from.finished.empty() && std::ranges::includes(from.finished, into.finished);
  const auto ours = rank_of(into.confirmation, into, [&](const Settings& config) {
    return source == Source::peer || (!is_retuned && from.find(config) == nullptr);
  });
  if (!std::isfinite(std::get<double>(theirs))) return;
  const bool saw_everything = from.confirmation_is_current && from.measurements().size() == into.measurements().size();
  const bool is_news = !std::ranges::equal(from.confirmation, into.confirmation, is_same_result);
  if ((theirs < ours && is_news) || (theirs <= ours && saw_everything && !into.confirmation_is_current))
    target.confirmation(from.id, from.confirmation, saw_everything);
}

void merge_record(JournalWriter& target, const ProblemRecord& from, Source source) {
  if (from.planned && target.state().find(from.id) == nullptr) target.found(from.id, *from.planned, from.files);
  if (const ProblemRecord* known = target.state().find(from.id); known == nullptr || known->default_config.empty()) {
    target.problem(from.id, from.default_config, from.work, from.incumbent, from.roles);
  }
  const ProblemRecord& into = *target.state().find(from.id);
  for (const Measurement& measurement : from.measurements()) {
    const Measurement* known = into.find(measurement.config);
    if (known == nullptr || replaces(measurement, *known, source)) target.measurement(from.id, measurement);
  }

  merge_confirmation(target, into, from, source);
  for (const std::string& request : from.finished) {
    const bool lost_its_winner = into.confirmation.empty() && !from.confirmation.empty();
    if (!into.finished.contains(request) && !lost_its_winner) target.finished(from.id, request);
  }
  for (const auto& [key, borrowed] : from.borrowed) {
    if (!into.borrowed.contains(key)) target.borrowed(from.id, borrowed);
  }
  if (!from.abandoned.empty() && into.confirmation.empty()) target.abandoned(from.id, from.abandoned);
}

// A winner that either side has found at fault stays out.
void merge_proofs(JournalWriter& target, const Journal& source, const std::function<bool(const ProblemId&)>& wanted) {
  std::vector<std::pair<ProblemId, LeftOut>> faults;
  for (const Journal* journal : {&target.state(), &source}) {
    for (const ProblemRecord& record : journal->problems()) {
      for (const auto& [key, winner] : record.left_out) faults.emplace_back(record.id, winner);
    }
  }
  for (const ProgramProof& proof : source.programs()) {
    const auto is_known = [&](const ProgramProof& ours) { return encode(ours) == encode(proof); };
    if (std::ranges::all_of(proof.winners, wanted, &Winner::id) &&
        std::ranges::none_of(target.state().programs(), is_known))
      target.program(proof);
  }
  for (const auto& [id, winner] : faults) {
    if (wanted(id) && !target.state().find(id)->left_out.contains(winner.config.key())) target.left_out(id, winner);
  }
}

void merge_surveys(JournalWriter& target, const Journal& source, const std::function<bool(const ProblemId&)>& wanted) {
  const auto is_wanted = [&](const SurveyedSite& site) { return site.id.machine.empty() || wanted(site.id); };
  for (const ProgramSurvey& survey : source.surveys()) {
    const auto is_known = [&](const ProgramSurvey& ours) { return encode(ours) == encode(survey); };
    if (std::ranges::all_of(survey.sites, is_wanted) && std::ranges::none_of(target.state().surveys(), is_known))
      target.survey(survey);
  }
}

void merge_journal(JournalWriter& target, const Journal& source, const std::function<bool(const ProblemId&)>& wanted,
                   Source age) {
  std::set<std::string> described;
  for (const ProblemRecord& record : source.problems()) {
    if (!wanted(record.id)) continue;
    if (described.insert(record.id.machine).second)
      target.machine(source.machine(record.id.machine), source.time_of(record.id.machine));
    merge_record(target, record, age);
  }
  // A planned problem goes on leading where its latest set-up led.
  for (const ProblemRecord& record : source.problems()) {
    if (!record.planned || !wanted(record.id) || source.find_planned(record.planned_id()) != &record) continue;
    if (target.state().find_planned(record.planned_id()) != target.state().find(record.id))
      target.found(record.id, *record.planned, record.files);
  }
  merge_surveys(target, source, wanted);
  merge_proofs(target, source, wanted);
  target.sync();
}

}  // namespace

void merge_into(JournalWriter& target, const Journal& source, const std::function<bool(const ProblemId&)>& wanted) {
  merge_journal(target, source, wanted, Source::peer);
}

std::vector<ProblemId> update_from(JournalWriter& target, const Journal& source) {
  merge_journal(target, source, [](const ProblemId& /*id*/) { return true; }, Source::newer);
  std::vector<ProblemId> kept;
  for (const ProblemRecord& record : source.problems()) {
    const Confirmation& merged = target.state().find(record.id)->confirmation;
    if (!merged.empty() && !std::ranges::equal(merged, record.confirmation, is_same_result)) kept.push_back(record.id);
  }
  return kept;
}

}  // namespace teamtune
