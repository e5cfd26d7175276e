#pragma once

// Where a program's time went in one run that timed each launch, and which of its sites were not tuned.

#include <cstdint>
#include <string>
#include <teamtune/records.hpp>
#include <vector>

#include "support/json_fwd.hpp"

namespace teamtune {

/// The launches of one site at about one size.
struct SurveyedSite {
  /// Without a machine when the journal has no such problem.
  ProblemId id;
  /// Of all processes together. Both are zero for what was not timed, such as an exchange.
  std::int64_t launches = 0;
  double seconds = 0;
  /// Why it was not tuned; empty when its record tells.
  std::string reason{};
};

struct ProgramSurvey {
  /// As in the command's proof.
  std::string machine;
  std::string command;
  /// The file name of the program, behind any launcher.
  std::string program;
  /// The run's wall time, and the processes that reached a site.
  double seconds = 0;
  std::int64_t processes = 1;
  /// Whether the proof's times are a figure that the program prints, which need not cover every launch.
  bool has_own_figure = false;
  std::vector<SurveyedSite> sites{};
};

Json encode(const ProgramSurvey& survey);
/// Throws InputError, or a JSON exception.
ProgramSurvey decode_survey(const Json& line);

}  // namespace teamtune
