#include "mpi/rules/rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/statistics.hpp"
#include "support/escape.hpp"

namespace teamtune {

std::vector<MpiRule> joined(std::vector<MpiRule> rules) {
  std::ranges::sort(rules, {}, [](const MpiRule& rule) {
    return std::tie(rule.collective, rule.ranks, rule.nodes, rule.from, rule.to);
  });
  std::vector<MpiRule> result;
  std::vector<double> gains;
  for (const MpiRule& rule : rules) {
    const MpiRule* last = result.empty() ? nullptr : &result.back();
    if (last == nullptr || last->collective != rule.collective || last->spread() != rule.spread() ||
        last->algorithm != rule.algorithm || last->to < rule.from) {
      result.push_back(rule);
      gains.clear();
    }
    gains.push_back(rule.gain);
    result.back().to = std::max(result.back().to, rule.to);
    result.back().gain = geometric_mean(gains);
  }
  return result;
}

std::string to_text(const MpiRule& rule) {
  const std::string sizes =
      rule.from == rule.to ? fmt::format(", {} bytes", rule.from) : fmt::format(", {} to {} bytes", rule.from, rule.to);
  return printable(fmt::format("{} on {} ranks{}{}: {}", rule.collective, rule.ranks,
                               rule.nodes > 1 ? fmt::format(" of {} nodes", rule.nodes) : "",
                               rule.collective == "barrier" ? "" : sizes, rule.algorithm.text()));
}

}  // namespace teamtune
