#pragma once

// Loading rules in fresh launches, to see which still win.

#include <array>
#include <optional>

#include "mpi/rules/probe.hpp"

namespace teamtune {

/// What one launch without the file and one with it show of a rule.
struct Gains {
  /// At either end of the rule and at either pace. Both launches time the rule's algorithm by name too, in turns with
  /// the call, which takes the difference between them out.
  std::array<double, 4> paired;
  /// The mean of the same four, from the times of the call alone.
  double direct;
};

/// The pairs of launches that a rule may get, and after how many it is first judged.
inline constexpr std::size_t most_pairs = 5;
inline constexpr std::size_t early_pairs = 3;

/// Whether these pairs of launches show a gain in the mean, both ways, and no loss at either end or pace.
bool shows_gain(const std::vector<Gains>& pairs);
/// The same from `early_pairs` of them; none if the further ones could change the answer.
std::optional<bool> shows_gain_early(const std::vector<Gains>& pairs);

/// Those of the rules, all for the prober's ranks, that win, with their gains. `faults_in` must have passed them,
/// and is asked again if some are dropped. `notes` gets what was wrong with any.
std::vector<MpiRule> proven(std::vector<MpiRule> rules, Prober& prober, RuleNotes& notes);

}  // namespace teamtune
