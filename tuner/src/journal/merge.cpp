#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <teamtune/merge.hpp>
#include <teamtune/statistics.hpp>

namespace teamtune {
namespace {

bool has_failed(const Measurement& measurement) {
  return measurement.status != Status::ok && measurement.status != Status::skipped;
}

// Confirmations from different runs cannot be pooled, so they are weighed by the first pass that both now share.
double fastest_first_pass(const Confirmation& confirmation, const ProblemRecord& record) {
  double fastest = std::numeric_limits<double>::infinity();
  for (const Measurement& finalist : confirmation) {
    const Measurement* known = record.find(finalist.config);
    if (known == nullptr || known->status != Status::ok) return std::numeric_limits<double>::infinity();
    fastest = std::min(fastest, typical(known->seconds));
  }
  return fastest;
}

void merge_record(JournalWriter& target, const ProblemRecord& from) {
  if (from.planned && target.state().find(from.id) == nullptr) target.found(from.id, *from.planned, from.files);
  if (const ProblemRecord* known = target.state().find(from.id); known == nullptr || known->default_config.empty()) {
    target.problem(from.id, from.default_config, from.work, from.incumbent, from.roles);
  }
  const ProblemRecord& into = *target.state().find(from.id);
  for (const Measurement& measurement : from.measurements()) {
    const Measurement* known = into.find(measurement.config);
    if (known == nullptr || (has_failed(measurement) && known->status == Status::ok))
      target.measurement(from.id, measurement);
  }

  const double theirs = fastest_first_pass(from.confirmation, into);
  const double ours = fastest_first_pass(into.confirmation, into);
  const bool saw_everything = from.confirmation_is_current && from.measurements().size() == into.measurements().size();
  if (theirs < ours || (theirs == ours && std::isfinite(theirs) && saw_everything && !into.confirmation_is_current)) {
    target.confirmation(from.id, from.confirmation, saw_everything);
  }
  for (const std::string& request : from.finished) {
    const bool lost_its_winner = into.confirmation.empty() && !from.confirmation.empty();
    if (!into.finished.contains(request) && !lost_its_winner) target.finished(from.id, request);
  }
  if (!from.abandoned.empty() && into.confirmation.empty()) target.abandoned(from.id, from.abandoned);
}

}  // namespace

void merge_into(JournalWriter& target, const Journal& source, const std::function<bool(const ProblemId&)>& wanted) {
  std::set<std::string> described;
  for (const ProblemRecord& record : source.problems()) {
    if (!wanted(record.id)) continue;
    if (described.insert(record.id.machine).second) target.machine(source.machine(record.id.machine));
    merge_record(target, record);
  }
  // A planned problem goes on leading where its latest set-up led.
  for (const ProblemRecord& record : source.problems()) {
    if (!record.planned || !wanted(record.id) || source.find_planned(record.planned_id()) != &record) continue;
    if (target.state().find_planned(record.planned_id()) != target.state().find(record.id))
      target.found(record.id, *record.planned, record.files);
  }
  target.sync();
}

}  // namespace teamtune
