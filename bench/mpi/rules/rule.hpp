#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <teamtune/settings.hpp>
#include <vector>

#include "journal/machine.hpp"
#include "support/json.hpp"

namespace teamtune {

/// One algorithm for a blocking collective, on so many ranks and for a range of sizes.
struct MpiRule {
  std::string collective;
  int ranks = 0;
  /// Those that the ranks were on when it was tuned and checked.
  int nodes = 1;
  /// One rank's part in bytes. Both ends belong to it.
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// `algorithm` and its parameters; empty for the library's own choice.
  Settings algorithm;
  /// The time of the library's own choice over its time.
  double gain = 1;

  RankSpread spread() const { return {.ranks = ranks, .nodes = nodes}; }
  std::string algorithm_name() const { return algorithm.text_or("algorithm", ""); }
  /// The same for other sizes.
  MpiRule over(std::int64_t first, std::int64_t last) const {
    return {
        .collective = collective, .ranks = ranks, .nodes = nodes, .from = first, .to = last, .algorithm = algorithm};
  }
};

TEAMTUNE_JSON_FIELDS(MpiRule, collective, ranks, nodes, from, to, algorithm, gain)

/// Why entries or rules were left out.
using RuleNotes = std::set<std::string>;

/// A rule may be this fast, at one size and pace, and still count as no slower than the library's own choice.
inline constexpr double least_single_gain = 0.97;

/// Sorted, and with those joined that overlap or touch and have one algorithm.
std::vector<MpiRule> joined(std::vector<MpiRule> rules);

/// As in "bcast on 16 ranks, 8 B to 4 KiB: algorithm=binomial".
std::string to_text(const MpiRule& rule);

inline bool is_reduction(const std::string& collective) { return collective.find("reduce") != std::string::npos; }

/// A reduction's sizes are whole doubles.
inline std::int64_t element_bytes(const std::string& collective) {
  return is_reduction(collective) ? sizeof(double) : 1;
}

}  // namespace teamtune
