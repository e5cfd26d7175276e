#pragma once

// The MPI library's settings, through its tool interface. MPI itself need not be initialised.

#include <mpi.h>

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace teamtune {

bool has_control_variable(const std::string& name);
std::vector<std::string> control_variable_names();

class ControlVariable {
 public:
  /// Throws InputError when the library has no such variable.
  explicit ControlVariable(const std::string& name);
  ControlVariable(const ControlVariable&) = delete;
  ControlVariable& operator=(const ControlVariable&) = delete;
  ~ControlVariable();

  /// For a number or a truth value.
  int read() const;
  void write(int value) const;
  /// For a string.
  std::string text() const;

  std::string description() const;
  /// Its named values. MPICH names them only in the description.
  std::vector<std::pair<std::string, int>> choices() const;

 private:
  std::string name_;
  int index_ = 0;
  int count_ = 0;
  MPI_T_cvar_handle handle_ = MPI_T_CVAR_HANDLE_NULL;
};

/// Values for some variables, which hold while a `Scope` lives.
class Overrides {
 public:
  /// Does nothing if the library lacks the variable.
  void add(const std::string& name, int value);

  class Scope {
   public:
    explicit Scope(const Overrides& overrides);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const Overrides& overrides_;
    std::vector<int> earlier_;
  };

 private:
  std::deque<ControlVariable> variables_;
  std::vector<int> values_;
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
