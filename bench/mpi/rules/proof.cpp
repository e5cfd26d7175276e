#include "mpi/rules/proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "measure/speedup.hpp"
#include "mpi/rules/faults.hpp"

namespace teamtune {
namespace {

// A launch is the unit of evidence. The first round finds the winners, and later ones only guard against a change.
constexpr int first_pairs = 5;
constexpr int later_pairs = 2;
constexpr Significance rule_gain{.risk = 0.05, .margin = 0.02};

using Point = std::pair<std::string, std::int64_t>;
using Answers = std::map<Point, ProbeAnswer>;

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

Gains gains_of(const MpiRule& rule, const Answers& plain, const Answers& loaded) {
  Gains gains{};
  std::array<double, 4> direct{};
  for (std::size_t i = 0; i < direct.size(); ++i) {
    const Point point{rule.collective, i < 2 ? rule.from : rule.to};
    const auto ratio = [&](std::size_t k) { return plain.at(point).values.at(k) / loaded.at(point).values.at(k); };
    direct.at(i) = ratio(i % 2);
    gains.paired.at(i) = ratio(2 + (i % 2));
  }
  gains.direct = geometric_mean(direct);
  return gains;
}

// Both ends of every rule.
Answers time_at_ends(const std::vector<MpiRule>& rules, Prober& prober, const Variables& variables) {
  std::map<Point, Settings> algorithms;
  for (const MpiRule& rule : rules) {
    for (const std::int64_t bytes : {rule.from, rule.to}) algorithms[{rule.collective, bytes}] = rule.algorithm;
  }
  Answers answers;
  std::vector<Probe> probes;
  for (const auto& [point, algorithm] : algorithms) {
    answers.try_emplace(point);
    probes.push_back(
        {.kind = Probe::Kind::time, .collective = point.first, .bytes = point.second, .algorithm = algorithm});
  }
  const auto given = prober.ask(probes, variables);
  for (auto next = given.begin(); auto& [point, answer] : answers) answer = *next++;
  return answers;
}

class Proof {
 public:
  Proof(std::vector<MpiRule> rules, const RuleFormat& format, Prober& prober, std::set<std::string>& notes)
      : rules_(std::move(rules)), format_(format), prober_(prober), notes_(notes), checked_pieces_(rules_.size()) {}

  // One collective may be made of others, so after any rule has gone the rest are loaded again without it.
  std::vector<MpiRule> run() {
    for (bool is_first = true; !rules_.empty();) {
      const auto file = prober_.folder() / "rules";
      format_.write(joined(rules_), file);
      const Variables loaded = format_.variables(file);
      const auto gains = time_pairs(is_first ? first_pairs : later_pairs, loaded);
      if (!gains) continue;
      if (!drop_losers(*gains, std::exchange(is_first, false)) && !drop_faulty_algorithms()) break;
    }
    return rules_;
  }

 private:
  // Those that are left have other ends, and meet other algorithms within them, than when they were checked.
  bool drop_faulty_algorithms() {
    if (std::exchange(checked_pieces_, rules_.size()) == rules_.size()) return false;
    return drop(faulty_rules(rules_, format_, prober_, notes_));
  }

  bool drop(const std::vector<MpiRule>& faulty) {
    for (const MpiRule& one : faulty)
      std::erase_if(rules_, [&](const MpiRule& rule) { return share_algorithm(rule, one); });
    return !faulty.empty();
  }

  bool drop_faulty(const Answers& answers) {
    std::vector<MpiRule> faulty;
    const auto is_faulty = [&](const MpiRule& rule) {
      const std::string& fault =
          std::max(answers.at({rule.collective, rule.from}).fault, answers.at({rule.collective, rule.to}).fault);
      if (!fault.empty()) notes_.insert(fmt::format("left out {}, since {}", to_text(rule), fault));
      return !fault.empty();
    };
    std::ranges::copy_if(rules_, std::back_inserter(faulty), is_faulty);
    return drop(faulty);
  }

  // For each rule. None when a rule has turned out to be faulty.
  std::optional<std::vector<std::vector<Gains>>> time_pairs(int pairs, const Variables& loaded) {
    std::vector<std::vector<Gains>> gains(rules_.size());
    for (int pair = 0; pair < pairs; ++pair) {
      // Without the file and with it, each first in turn.
      std::array<Answers, 2> sides;
      for (const int side : {pair % 2, 1 - (pair % 2)}) {
        sides.at(side) = time_at_ends(rules_, prober_, side == 0 ? Variables() : loaded);
        if (drop_faulty(sides.at(side))) return std::nullopt;
      }
      for (std::size_t i = 0; i < rules_.size(); ++i) gains[i].push_back(gains_of(rules_[i], sides[0], sides[1]));
    }
    return gains;
  }

  bool drop_losers(const std::vector<std::vector<Gains>>& gains, bool is_first) {
    std::vector<MpiRule> kept;
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      // One slow launch is no reason to drop a rule that has won the first round.
      const bool still_gains =
          std::ranges::any_of(gains[i], [](const Gains& pair) { return geometric_mean(pair.paired) > 1; });
      if (!(is_first ? shows_gain(gains[i]) : still_gains)) continue;
      kept.push_back(rules_[i]);
      if (is_first) kept.back().gain = mean_gain(gains[i]).interval().value;
    }
    rules_.swap(kept);
    return rules_.size() < kept.size();
  }

  std::vector<MpiRule> rules_;
  const RuleFormat& format_;
  Prober& prober_;
  std::set<std::string>& notes_;
  /// How many rules there were at the latest check. They only ever get fewer.
  std::size_t checked_pieces_;
};

}  // namespace

bool shows_gain(const std::vector<Gains>& pairs) {
  for (std::size_t i = 0; i < Gains().paired.size(); ++i) {
    if (median_of(pairs, [&](const Gains& pair) { return pair.paired.at(i); }) < least_single_gain) return false;
  }
  return is_faster(mean_gain(pairs), rule_gain) && median_of(pairs, &Gains::direct) > 1;
}

std::vector<MpiRule> proven(std::vector<MpiRule> rules, const RuleFormat& format, Prober& prober,
                            std::set<std::string>& notes) {
  return Proof(std::move(rules), format, prober, notes).run();
}

}  // namespace teamtune
