#pragma once

// The MPI library's settings, through its tool interface. MPI itself need not be initialised.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace teamtune {

bool has_control_variable(const std::string& name);
std::vector<std::string> control_variable_names();

// These four throw InputError when the library has no such variable.

/// Of a number or a truth value.
int control_number(const std::string& name);
std::string control_text(const std::string& name);
std::string control_description(const std::string& name);
/// Its named values. MPICH names them only in the description.
std::vector<std::pair<std::string, int>> control_choices(const std::string& name);

/// Values for some variables.
using Overrides = std::map<std::string, int>;

/// Makes them hold while it lives. It passes over a variable that the library lacks.
class Overriding {
 public:
  explicit Overriding(const Overrides& overrides);
  Overriding(const Overriding&) = delete;
  Overriding& operator=(const Overriding&) = delete;
  ~Overriding();

 private:
  Overrides earlier_;
};

inline constexpr const char* open_mpi_rules_switch = "OMPI_MCA_coll_tuned_use_dynamic_rules";

/// Open MPI heeds a choice of algorithm only if it was told to as it started. This tells it for as long as it lives,
/// which changes none of the library's own choices.
class AlgorithmsAllowed {
 public:
  AlgorithmsAllowed();
  AlgorithmsAllowed(const AlgorithmsAllowed&) = delete;
  AlgorithmsAllowed& operator=(const AlgorithmsAllowed&) = delete;
  ~AlgorithmsAllowed();

 private:
  std::vector<std::pair<std::string, std::optional<std::string>>> earlier_;
};

/// The file that MPI's functions were loaded from.
std::string mpi_library_path();

}  // namespace teamtune
