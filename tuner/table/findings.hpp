#pragma once

// What a run found, for the terminal and the report alike.

#include <optional>
#include <string>
#include <vector>

#include "table/table.hpp"

namespace teamtune {

/// The speed-up that was shown, or else 1.
double gain_of(const std::optional<Entry>& entry);

/// The values of `config` that differ from those of `baseline`.
Settings changes_from(const Settings& baseline, const Settings& config);

/// What a table keeps of a program's proof.
struct ProgramGain {
  std::string command;
  std::string compared;
  double default_seconds = 0;
  double seconds = 0;
  /// None when the table changes nothing in it.
  std::optional<Ratio> speedup;
};

/// As in "./app: 1.53 s -> 810 ms, 1.89x (1.85 to 1.93), with the same results".
std::string program_sentence(const ProgramGain& gain);
std::string program_sentence(const ProgramProof& proof);

/// What the entry's withheld config would gain and needs, or why its winner is left out. Empty for neither.
std::string missed_gain(const Entry& entry);

struct MeasuredProblem {
  const ProblemRecord* record;
  const Machine* machine;
};

/// One sentence about configs that were wrong, crashed or timed out, and the first problem that has them.
struct Failure {
  std::string sentence;
  const ProblemRecord* example;
};

/// Failures that go with the same values of one axis are told once, however many workloads have them.
std::vector<Failure> failures_of(const std::vector<MeasuredProblem>& problems);

}  // namespace teamtune
