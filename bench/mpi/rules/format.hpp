#pragma once

// Rules as an MPI library reads them.

#include <filesystem>
#include <string>
#include <vector>

#include "mpi/rules/forms.hpp"
#include "mpi/rules/rule.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

class RuleFormat {
 public:
  virtual ~RuleFormat() = default;

  /// Whether a rule for this is right for every call that the format cannot keep it from.
  virtual bool is_safe(const std::string& collective, const Settings& algorithm) const = 0;
  /// False for a form that the file leaves to the library's own choice.
  virtual bool governs(const std::string& collective, const CallForm& form) const = 0;
  /// The rules must be `joined`. Whatever they do not cover keeps the library's own choice.
  virtual void write(const std::vector<MpiRule>& rules, const std::filesystem::path& file) const = 0;
  /// What loads it. The path must be absolute.
  virtual Variables variables(const std::filesystem::path& file) const = 0;
  /// The control variables that name files of rules.
  virtual std::vector<std::string> file_settings() const = 0;
};

const RuleFormat& mpich_format();
const RuleFormat& open_mpi_format();

}  // namespace teamtune
