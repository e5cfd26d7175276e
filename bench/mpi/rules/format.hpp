#pragma once

// Rules as an MPI library reads them.

#include <filesystem>
#include <string>
#include <vector>

#include "mpi/exchange/libraries.hpp"
#include "mpi/rules/forms.hpp"
#include "mpi/rules/rule.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

class RuleFormat {
 public:
  virtual ~RuleFormat() = default;

  /// Whether a rule for a sound algorithm is right for every call that the format cannot keep it from.
  virtual bool allows(const std::string& collective, const Algorithm& algorithm, const Settings& parameters) const = 0;
  /// False for a form that the file leaves to the library's own choice.
  virtual bool governs(const std::string& collective, const CallForm& form) const = 0;
  /// Whether a file can ask how a communicator's ranks are spread over nodes.
  virtual bool tells_spreads() const = 0;
  /// The rules must be `joined`. Whatever they do not cover keeps the library's own choice.
  virtual void write(const std::vector<MpiRule>& rules, const std::filesystem::path& file) const = 0;
  /// What loads it, of which the last names the file. The path must be absolute.
  virtual Variables variables(const std::filesystem::path& file) const = 0;
  /// The control variables that name files of rules.
  virtual std::vector<std::string> file_settings() const = 0;
};

const RuleFormat& mpich_format();
const RuleFormat& open_mpi_format();

inline const RuleFormat& rule_format() { return is_mpich() ? mpich_format() : open_mpi_format(); }

/// Whether the algorithm, with its parameters, may have a rule.
inline bool is_safe(const std::string& collective, const Settings& algorithm) {
  // Their ranks see different sizes, and would pick different algorithms.
  if (collective == "gather" || collective == "scatter" || collective == "alltoallv") return false;
  const Algorithm* known = find_algorithm({collective}, algorithm.text_or("algorithm", ""));
  return known != nullptr && !known->is_faulty && rule_format().allows(collective, *known, algorithm);
}

}  // namespace teamtune
