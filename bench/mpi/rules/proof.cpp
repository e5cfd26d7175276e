#include "mpi/rules/proof.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "measure/speedup.hpp"
#include "mpi/rules/faults.hpp"

namespace teamtune {
namespace {

// A launch is the unit of evidence. The first round finds the winners, and later ones only guard against a change.
constexpr int first_pairs = 5;
constexpr int later_pairs = 2;
constexpr Significance rule_gain{.risk = 0.05, .margin = 0.02};

using Point = std::pair<std::string, std::int64_t>;
// The times at each point, in a launch without the file and in one with it.
using LaunchPair = std::array<std::map<Point, std::vector<double>>, 2>;

Estimate mean_gain(const std::vector<Gains>& pairs) {
  std::vector<double> means(pairs.size());
  std::ranges::transform(pairs, means.begin(), [](const Gains& gains) { return geometric_mean(gains.paired); });
  return LogTimes(means, Trim::none).estimate();
}

template <class Reading>
double median_of(const std::vector<Gains>& pairs, const Reading& reading) {
  std::vector<double> values(pairs.size());
  std::ranges::transform(pairs, values.begin(), reading);
  return median(values);
}

Gains gains_of(const MpiRule& rule, const LaunchPair& pair) {
  Gains gains{};
  std::array<double, 4> direct{};
  for (std::size_t i = 0; i < direct.size(); ++i) {
    const Point point{rule.collective, i < 2 ? rule.from : rule.to};
    const auto ratio = [&](std::size_t k) { return pair[0].at(point).at(k) / pair[1].at(point).at(k); };
    direct.at(i) = ratio(i % 2);
    gains.paired.at(i) = ratio(2 + (i % 2));
  }
  gains.direct = geometric_mean(direct);
  return gains;
}

// Times both ends of every rule. Returns nothing when it has had to strike out a faulty one.
std::vector<LaunchPair> time_pairs(std::vector<MpiRule>& rules, int count, Prober& prober, RuleNotes& notes) {
  std::map<Point, MpiRule> ends;
  for (const MpiRule& rule : rules) {
    for (const std::int64_t bytes : {rule.from, rule.to}) ends[{rule.collective, bytes}] = rule.over(bytes, bytes);
  }
  std::vector<Probe> probes;
  probes.reserve(ends.size());
  for (const auto& [point, end] : ends) probes.push_back({.kind = Probe::Kind::time, .rule = end});
  const std::array variables{Variables(), prober.load(rules)};
  std::vector<LaunchPair> pairs(count);
  for (int pair = 0; pair < count; ++pair) {
    // Each side is first in turn.
    for (const int side : {pair % 2, 1 - (pair % 2)}) {
      const std::vector<Probe> answers = prober.ask(probes, variables.at(side));
      if (strike_out(rules, answers, notes)) return {};
      for (const Probe& answer : answers)
        pairs[pair].at(side)[{answer.rule.collective, answer.rule.from}] = answer.values;
    }
  }
  return pairs;
}

// The first round also gives a winner its gain.
bool wins_round(MpiRule& rule, const std::vector<LaunchPair>& pairs, bool is_first) {
  std::vector<Gains> gains(pairs.size());
  std::ranges::transform(pairs, gains.begin(), [&](const LaunchPair& pair) { return gains_of(rule, pair); });
  // One slow launch is no reason to drop a rule that has won the first round.
  if (!is_first) return std::ranges::any_of(gains, [](const Gains& pair) { return geometric_mean(pair.paired) > 1; });
  rule.gain = mean_gain(gains).interval().value;
  return shows_gain(gains);
}

}  // namespace

bool shows_gain(const std::vector<Gains>& pairs) {
  for (std::size_t i = 0; i < Gains().paired.size(); ++i) {
    if (median_of(pairs, [&](const Gains& pair) { return pair.paired.at(i); }) < least_single_gain) return false;
  }
  return is_faster(mean_gain(pairs), rule_gain) && median_of(pairs, &Gains::direct) > 1;
}

// One collective may be made of others, so after any rule has gone the rest are loaded again without it.
std::vector<MpiRule> proven(std::vector<MpiRule> rules, Prober& prober, RuleNotes& notes) {
  // They only ever get fewer, so their number tells whether any has gone since the latest check.
  std::size_t checked = rules.size();
  for (bool is_first = true; !rules.empty();) {
    const std::vector<LaunchPair> pairs = time_pairs(rules, is_first ? first_pairs : later_pairs, prober, notes);
    if (pairs.empty()) continue;
    std::vector<MpiRule> timed = std::exchange(rules, {});
    for (MpiRule& rule : timed) {
      if (wins_round(rule, pairs, is_first)) rules.push_back(rule);
    }
    is_first = false;
    if (rules.size() < timed.size()) continue;
    // Those that are left have other ends, and meet other algorithms within them, than when they were checked.
    if (std::exchange(checked, rules.size()) == rules.size() || !strike_out(rules, faults_in(rules, prober), notes))
      break;
  }
  return rules;
}

}  // namespace teamtune
