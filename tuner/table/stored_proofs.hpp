#pragma once

// The whole-program proofs that a table keeps as `programs`.

#include <map>

#include "table/findings.hpp"
#include "table/table_file.hpp"

namespace teamtune {

/// With the record of its machine, if that is among these.
Json stored_proof(const ProgramProof& proof, const std::vector<Machine>& machines);

/// Throws a JSON exception.
ProgramGain gain_in(const Json& proof);

/// A program with exchanges has a second machine record, and its proof may name either. This is what they share.
Settings program_machine(Settings machine);

/// Equal for proofs of one command under the same conditions.
std::string proof_key(const Json& proof);

/// What commands get from a table's entries.
class ProvedAnswers {
 public:
  explicit ProvedAnswers(const std::vector<StoredEntry>& entries);

  /// Equal for two tables only if the proof's command gets the same from both. A table does not say which kernels a
  /// command launches, so every entry for its device counts.
  const std::vector<std::string>& of(const Json& proof);

 private:
  /// By `device_key`, and under an empty one all of them.
  std::map<std::string, std::vector<const TableRow*>> entries_;
  std::map<std::string, std::vector<std::string>> answers_;
};

/// The same for one proof.
std::vector<std::string> what_is_proved(const Json& proof, const std::vector<StoredEntry>& entries);

/// Adds a proof. It names one of the table's own machine records, if there is one of the same build and conditions.
void add_proof(StoredTable& table, Json proof);

}  // namespace teamtune
