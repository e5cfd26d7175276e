#include <fmt/format.h>

#include <algorithm>
#include <teamtune/standing.hpp>
#include <teamtune/text.hpp>
#include <teamtune/verdict.hpp>

#include "search/guided_search.hpp"

namespace teamtune {

std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed, const Roles& roles) {
  std::vector<Settings> starts{space.front().config, entry.best};
  const auto known = std::ranges::count_if(space, [&](const Candidate& candidate) {
    return candidate.skip_reason.empty() && std::ranges::count(starts, candidate.config) > 0;
  });
  starts.insert(starts.end(), entry.ties.begin(), entry.ties.end());
  return first_picks(guided_search(space, starts, seed, roles), known + challengers);
}

Standing standing_of(const Settings& winner, const ProblemRecord& record, double threshold) {
  using enum Standing::Kind;
  if (!record.abandoned.empty()) return {unknown, "it could not be set up: " + record.abandoned};
  const Measurement* measured = record.find(winner);
  if (measured != nullptr && measured->status != Status::ok)
    return {stale, fmt::format("{} is now {}: {}", winner.text(), to_string(measured->status), measured->reason)};
  if (measured == nullptr && !record.finished.empty())
    return {stale, fmt::format("the workload no longer has the config {}", winner.text())};
  const Confirmation& finalists = record.confirmation;
  const auto incumbent = std::ranges::find(finalists, winner, &Measurement::config);
  if (incumbent == finalists.end()) return {unknown, "it was not measured to the end"};

  const auto seconds = [](const Measurement& finalist) { return typical(finalist.seconds); };
  const Measurement* rival = &*incumbent;
  for (const Measurement& finalist : finalists) {
    if (seconds(finalist) < seconds(*rival) &&
        really_beats(finalist.seconds, incumbent->seconds, finalists.size(), threshold))
      rival = &finalist;
  }
  std::string detail = format_seconds(seconds(*incumbent));
  if (rival != &*incumbent) {
    return {stale, fmt::format("{}, but {} is {:.2f}x as fast", detail, rival->config.text(),
                               seconds(*incumbent) / seconds(*rival))};
  }
  const auto fallback = std::ranges::find(finalists, record.default_config, &Measurement::config);
  if (fallback == incumbent) return {holds, detail + " with the default"};
  if (fallback != finalists.end())
    detail += fmt::format(", {:.2f}x the default", seconds(*fallback) / seconds(*incumbent));
  return {holds, detail};
}

}  // namespace teamtune
