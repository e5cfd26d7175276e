#include "measure/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "journal/roles.hpp"

namespace teamtune {
namespace {

// The finalists, the fastest first. Those that slow other kernels give way to a winner that they do not beat by much.
std::vector<std::size_t> contenders(const Confirmation& confirmation, const FinalistTimes& times, const Roles& roles,
                                    std::optional<std::size_t> baseline) {
  constexpr double worth_the_harm = 0.05;
  std::vector<std::size_t> ranking = times.ranking();
  const auto slows_others = [&](std::size_t i) { return roles.slows_others(confirmation[i].config); };
  const auto harmless = std::ranges::find_if_not(ranking, slows_others);
  if (baseline && harmless != ranking.end() && times.weigh(*harmless, *baseline) == Finding::gain &&
      times.weigh(ranking.front(), *harmless, worth_the_harm) != Finding::gain)
    std::erase_if(ranking, slows_others);
  return ranking;
}

}  // namespace

std::optional<std::size_t> finalist_index(const Confirmation& confirmation, const Settings& config) {
  const auto found = std::ranges::find(confirmation, config, &Measurement::config);
  return found == confirmation.end() ? std::nullopt : std::optional<std::size_t>(found - confirmation.begin());
}

Challenge challenge_to(std::size_t baseline, const FinalistTimes& times, double margin) {
  Challenge challenge;
  for (const std::size_t rival : times.ranking()) {
    const Finding finding = times.weigh(rival, baseline, margin);
    if (finding == Finding::gain) return {.finding = finding, .rival = rival};
    if (finding == Finding::undecided && !challenge.rival) challenge = {.finding = finding, .rival = rival};
  }
  return challenge;
}

Verdict decide(const ProblemRecord& record) {
  const Confirmation& confirmation = record.confirmation;
  const Roles roles = roles_of(record);
  const FinalistTimes times(confirmation);
  Verdict verdict;
  verdict.default_index = finalist_index(confirmation, record.default_config);
  std::vector<std::size_t> leaders = contenders(confirmation, times, roles, verdict.default_index);
  std::erase_if(leaders,
                [&, fastest = leaders.front()](std::size_t i) { return times.weigh(fastest, i) == Finding::gain; });

  std::vector<std::size_t> winners = leaders;
  if (const auto baseline = verdict.default_index) {
    const Challenge challenge = challenge_to(*baseline, times);
    verdict.finding = challenge.finding;
    if (challenge.finding == Finding::undecided) verdict.contender = challenge.rival;
    std::erase_if(winners, [&](std::size_t i) { return times.weigh(i, *baseline) != Finding::gain; });
    if (winners.empty())
      winners = {challenge.finding == Finding::gain ? challenge.rival.value_or(*baseline) : *baseline};
  }
  verdict.best = std::ranges::min(winners, {}, [&](std::size_t i) {
    // An exchange's set-up is in its time where the user has said how often it repeats.
    const bool needs_setup = roles.group_axis.empty() && confirmation[i].facts.find(setup_fact) != nullptr;
    return std::tuple(needs_setup, confirmation[i].facts.number_or(roles.spare_fact, 0),
                      confirmation[i].config.number_or(roles.spare_axis, 0));
  });
  if (verdict.default_index) verdict.speedup = times.gain(verdict.best, *verdict.default_index);
  std::erase(leaders, verdict.best);
  verdict.ties = std::move(leaders);
  return verdict;
}

std::optional<BreakEven> break_even(const Confirmation& confirmation, std::size_t index, double repeats_counted) {
  const auto setup_of = [&](std::size_t i) { return confirmation[i].facts.find(setup_fact); };
  if (setup_of(index) == nullptr) return std::nullopt;
  const double setup = setup_of(index)->number();
  Confirmation steady = confirmation;
  if (repeats_counted > 0) {
    for (double& seconds : steady[index].seconds) seconds -= setup / repeats_counted;
  }

  const FinalistTimes times(steady);
  const auto ranking = times.ranking();
  const auto rival = std::ranges::find(ranking, nullptr, setup_of);
  if (rival == ranking.end()) return std::nullopt;
  const Finding finding = std::ranges::min(steady[index].seconds) > 0 ? times.weigh(index, *rival) : Finding::undecided;
  if (finding != Finding::gain) return BreakEven{.repeats = HUGE_VAL, .is_undecided = finding == Finding::undecided};
  return BreakEven{.repeats = std::max(1.0, std::ceil(setup / (times.seconds(*rival) - times.seconds(index)))),
                   .is_undecided = false};
}

}  // namespace teamtune
