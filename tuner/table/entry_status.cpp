#include "table/entry_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/verdict.hpp"
#include "support/text.hpp"

namespace teamtune {

EntryStatus entry_status_of(const Settings& winner, const ProblemRecord& record, double threshold,
                            const std::string& turned_down) {
  using enum EntryStatus::Kind;
  if (!record.abandoned.empty()) return {unknown, "it could not be set up: " + record.abandoned};
  const Measurement* measured = record.find(winner);
  if (measured != nullptr && measured->status != Status::ok)
    return {stale, fmt::format("{} is now {}: {}", winner.text(), to_string(measured->status), measured->reason)};
  if (measured == nullptr && !record.finished.empty())
    return {stale, fmt::format("the workload no longer has the config {}", winner.text())};
  const Confirmation& finalists = record.confirmation;
  const auto incumbent = finalist_index(finalists, winner);
  if (!incumbent) return {unknown, "it was not measured to the end"};

  const FinalistTimes times(finalists);
  const auto [finding, rival] = challenge_to(*incumbent, times, threshold);
  std::string detail = format_seconds(times.seconds(*incumbent));
  const auto baseline = finalist_index(finalists, record.default_config);
  if (rival && finding == Finding::gain) {
    detail += fmt::format(", but {} is {:.2f}x as fast", finalists[*rival].config.text(),
                          times.gain(*rival, *incumbent).value);
    if (turned_down.empty() || (baseline && times.weigh(*baseline, *incumbent, threshold) == Finding::gain))
      return {stale, detail};
    return {holds, fmt::format("{}; tune leaves the fastest config out: {}", detail, turned_down)};
  }
  if (baseline == incumbent) {
    detail += " with the default";
  } else if (baseline) {
    detail += fmt::format(", {:.2f}x the default", times.gain(*incumbent, *baseline).value);
  }
  if (rival) detail += fmt::format("; too noisy to tell whether {} is faster", finalists[*rival].config.text());
  return {holds, detail};
}

}  // namespace teamtune
