#include "mpi/rules/proof.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "measure/speedup.hpp"
#include "mpi/rules/faults.hpp"

namespace teamtune {
namespace {

// A launch is the unit of evidence. The first round finds the winners, and later ones only guard against a change.
constexpr std::size_t later_pairs = 2;
// The two looks at a rule share a risk of 5%.
constexpr Significance early_gain{.risk = 0.005, .margin = 0.02};
constexpr Significance final_gain{.risk = 0.045, .margin = early_gain.margin};

using Point = std::pair<std::string, std::int64_t>;
using LaunchTimes = std::map<Point, std::vector<double>>;
// A launch without the file and one with it.
using LaunchPair = std::array<LaunchTimes, 2>;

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

std::vector<Gains> gains_in(const std::vector<LaunchPair>& pairs, const MpiRule& rule) {
  std::vector<Gains> gains(pairs.size());
  std::ranges::transform(pairs, gains.begin(), [&](const LaunchPair& pair) { return gains_of(rule, pair); });
  return gains;
}

// Each round is false when it has had to strike out a faulty rule, and otherwise leaves only its winners.
class Rounds {
 public:
  Rounds(std::vector<MpiRule>& rules, Prober& prober, RuleNotes& notes)
      : rules_(rules), prober_(prober), notes_(notes) {}

  // This also gives each winner its gain.
  bool take_first() {
    const std::array variables{Variables(), prober_.load(rules_)};
    std::vector<MpiRule> open = rules_;
    std::vector<MpiRule> winners;
    for (pairs_.clear(); !open.empty();) {
      // Each side is first in turn.
      const std::size_t first = pairs_.size() % 2;
      LaunchPair& pair = pairs_.emplace_back();
      for (const std::size_t side : {first, 1 - first}) {
        if (!time_ends(open, variables.at(side), pair.at(side))) return false;
      }
      if (pairs_.size() != early_pairs && pairs_.size() != most_pairs) continue;
      for (MpiRule& rule : std::exchange(open, {})) {
        const std::vector<Gains> gains = gains_in(pairs_, rule);
        const std::optional<bool> wins = gains.size() == most_pairs ? shows_gain(gains) : shows_gain_early(gains);
        rule.gain = mean_gain(gains).interval().value;
        if (wins.value_or(true)) (wins ? winners : open).push_back(rule);
      }
    }
    rules_ = std::move(winners);
    return true;
  }

  // What the library does without the file has not changed, so the first round's launches stand for that side.
  bool take_later() {
    const Variables variables = prober_.load(rules_);
    pairs_.resize(later_pairs);
    for (LaunchPair& pair : pairs_) {
      if (!time_ends(rules_, variables, pair[1])) return false;
    }
    // One slow launch is no reason to drop a rule that has won the first round.
    std::erase_if(rules_, [&](const MpiRule& rule) {
      return std::ranges::none_of(gains_in(pairs_, rule),
                                  [](const Gains& pair) { return geometric_mean(pair.paired) > 1; });
    });
    return true;
  }

 private:
  // One launch, which times both ends of each of these rules.
  bool time_ends(const std::vector<MpiRule>& timed, const Variables& variables, LaunchTimes& times) {
    std::map<Point, MpiRule> ends;
    for (const MpiRule& rule : timed) {
      for (const std::int64_t bytes : {rule.from, rule.to}) ends[{rule.collective, bytes}] = rule.over(bytes, bytes);
    }
    std::vector<Probe> probes;
    probes.reserve(ends.size());
    for (const auto& [point, end] : ends) probes.push_back({.kind = Probe::Kind::time, .rule = end});
    const std::vector<Probe> answers = prober_.ask(probes, variables);
    for (const Probe& answer : answers) times[{answer.rule.collective, answer.rule.from}] = answer.values;
    return !strike_out(rules_, answers, notes_);
  }

  std::vector<MpiRule>& rules_;
  Prober& prober_;
  RuleNotes& notes_;
  std::vector<LaunchPair> pairs_;
};

}  // namespace

bool shows_gain(const std::vector<Gains>& pairs) {
  for (std::size_t i = 0; i < Gains().paired.size(); ++i) {
    if (median_of(pairs, [&](const Gains& pair) { return pair.paired.at(i); }) < least_single_gain) return false;
  }
  return is_faster(mean_gain(pairs), final_gain) && median_of(pairs, &Gains::direct) > 1;
}

// The early pairs are the greater part, so whatever holds of each of them will hold of the median.
std::optional<bool> shows_gain_early(const std::vector<Gains>& pairs) {
  bool is_sure = true;
  const auto fails_in_all = [&](const auto& holds) {
    is_sure = is_sure && std::ranges::all_of(pairs, holds);
    return std::ranges::none_of(pairs, holds);
  };
  for (std::size_t i = 0; i < Gains().paired.size(); ++i) {
    if (fails_in_all([&](const Gains& pair) { return pair.paired.at(i) >= least_single_gain; })) return false;
  }
  if (fails_in_all([](const Gains& pair) { return pair.direct > 1; })) return false;
  // Further pairs that raised this mean past the margin would spread too widely to pass the test.
  if (mean_gain(pairs).interval().value <= 1 + final_gain.margin) return false;
  return is_sure && is_faster(mean_gain(pairs), early_gain) ? std::optional(true) : std::nullopt;
}

// One collective may be made of others, so after any rule has gone the rest are loaded again without it.
std::vector<MpiRule> proven(std::vector<MpiRule> rules, Prober& prober, RuleNotes& notes) {
  // They only ever get fewer, so their number tells whether any has gone since the latest check.
  std::size_t checked = rules.size();
  Rounds rounds(rules, prober, notes);
  for (bool is_first = true; !rules.empty();) {
    const std::size_t timed = rules.size();
    if (!(is_first ? rounds.take_first() : rounds.take_later())) continue;
    is_first = false;
    if (rules.size() < timed) continue;
    // Those that are left have other ends, and meet other algorithms within them, than when they were checked.
    if (std::exchange(checked, rules.size()) == rules.size() || !strike_out(rules, faults_in(rules, prober), notes))
      break;
  }
  return rules;
}

}  // namespace teamtune
