#include "measure/verdict.hpp"

#include <algorithm>

#include "journal/roles.hpp"

namespace teamtune {

bool really_beats(std::span<const double> a, std::span<const double> b, std::size_t finalists, double margin) {
  const FinalistTimes pair(
      {{.config = {}, .seconds = {a.begin(), a.end()}}, {.config = {}, .seconds = {b.begin(), b.end()}}});
  return pair.gain(0, 1, risk_among(finalists)).low > 1 + margin;
}

std::optional<std::size_t> finalist_index(const Confirmation& confirmation, const Settings& config) {
  const auto found = std::ranges::find(confirmation, config, &Measurement::config);
  return found == confirmation.end() ? std::nullopt : std::optional<std::size_t>(found - confirmation.begin());
}

Challenge challenge_to(std::size_t the_default, const FinalistTimes& confirmed, double margin) {
  Challenge challenge;
  for (const std::size_t rival : confirmed.ranking()) {
    const Finding finding = confirmed.weigh(rival, the_default, margin);
    if (finding == Finding::gain) return {.finding = finding, .rival = rival};
    if (finding == Finding::undecided && !challenge.rival) challenge = {.finding = finding, .rival = rival};
  }
  return challenge;
}

Verdict decide(const ProblemRecord& record) {
  const Confirmation& confirmation = record.confirmation;
  const Roles roles = roles_of(record);
  const FinalistTimes confirmed(confirmation);
  std::vector<std::size_t> leaders = confirmed.ranking();
  std::erase_if(leaders, [&, fastest = leaders.front()](std::size_t i) { return confirmed.really_beats(fastest, i); });

  Verdict verdict;
  verdict.default_index = finalist_index(confirmation, record.default_config);
  std::vector<std::size_t> winners = leaders;
  if (const auto the_default = verdict.default_index) {
    const Challenge challenge = challenge_to(*the_default, confirmed);
    verdict.finding = challenge.finding;
    if (challenge.finding == Finding::undecided) verdict.contender = challenge.rival;
    std::erase_if(winners, [&](std::size_t i) { return !confirmed.really_beats(i, *the_default); });
    if (winners.empty())
      winners = {challenge.finding == Finding::gain ? challenge.rival.value_or(*the_default) : *the_default};
  }
  verdict.best = std::ranges::min(winners, {}, [&](std::size_t i) {
    return std::pair(confirmation[i].facts.number_or(roles.spare_fact, 0),
                     confirmation[i].config.number_or(roles.spare_axis, 0));
  });
  if (verdict.default_index) verdict.speedup = confirmed.gain(verdict.best, *verdict.default_index);
  std::erase(leaders, verdict.best);
  verdict.ties = std::move(leaders);
  return verdict;
}

}  // namespace teamtune
