#pragma once

// What whole runs of a program have shown of its sites' winners.

#include <string>
#include <teamtune/records.hpp>
#include <vector>

#include "measure/speedup.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

class ProblemRecord;

struct Winner {
  ProblemId id;
  Settings config;

  bool operator==(const Winner& other) const { return id.key() == other.id.key() && config == other.config; }
};

/// A program that gave the same results with these winners as without, and was no slower.
struct ProgramProof {
  std::string machine;
  std::string command;
  /// What was compared: "results", "files", or with neither only "kernels" or "nothing".
  std::string compared{};
  std::vector<Winner> winners{};
  /// The times of runs in turns. With no winners, there is only the one plain run.
  std::vector<double> default_seconds{};
  std::vector<double> seconds{};

  double default_time() const;
  double time() const;
  Estimate speedup() const;
};

/// A winner that its table does not get.
struct LeftOut {
  Settings config;
  std::string reason;
  /// The command whose whole runs showed it, and what they were judged by. That command may try the winner again when
  /// it is judged by something else. Empty where the kernel's own output showed it.
  std::string command{};
  std::string judged_by{};
};

Json encode(const ProgramProof& proof);
/// Throws InputError, or a JSON exception.
ProgramProof decode_proof(const Json& line);

/// Why the table does not get this config of the record; empty when it may.
std::string why_left_out(const ProblemRecord& record, const Settings& config);

inline constexpr const char* unproved_reason = "no whole run of the program has borne it out yet";

}  // namespace teamtune
