#pragma once

#include <teamtune/journal.hpp>
#include <teamtune/verdict.hpp>

#include "measure/contest.hpp"

namespace teamtune {

struct Decision : Verdict {
  Finding finding = Finding::default_fails;
  /// When undecided: the fastest finalist that may beat the default.
  std::optional<std::size_t> contender{};
};

/// The verdict on a record that has a confirmation. Of tied winners, it takes the one with the least to spare.
Decision decide(const ProblemRecord& record);

/// What the other finalists are to one of them.
struct Challenge {
  Finding finding = Finding::no_gain;
  /// The fastest that really beats it; or else the fastest that may.
  std::optional<std::size_t> rival{};
};
Challenge challenge_to(std::size_t usual, const Contest& contest, double margin = tie_margin);

/// None when the config is no finalist.
std::optional<std::size_t> finalist_index(const Confirmation& confirmation, const Settings& config);

}  // namespace teamtune
