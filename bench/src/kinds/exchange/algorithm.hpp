#pragma once

#include <mpi.h>

#include <optional>
#include <string>

namespace teamtune {

/// MPICH's control variable for the algorithm of a collective such as "allreduce". Nonblocking and persistent
/// calls share one.
std::string algorithm_variable(const std::string& collective, bool blocking);

/// The number that the library gives an algorithm's name; none when it does not know the name. The numbers change
/// between versions and a wrong name can crash the library, so a short-lived process is asked.
std::optional<int> algorithm_number(const std::string& variable, const std::string& name);

/// That process: returns the variable's value as an exit status.
int report_variable(const std::string& variable);

/// Throws InputError unless the library has this algorithm for the collective, blocking or not.
void require_algorithm(const std::string& collective, const std::string& name);

/// An integer control variable of the MPI library.
class ControlVariable {
 public:
  /// Throws InputError when the library has no such variable.
  explicit ControlVariable(const std::string& name);
  ControlVariable(const ControlVariable&) = delete;
  ControlVariable& operator=(const ControlVariable&) = delete;
  ~ControlVariable();

  int read() const;
  void write(int value) const;

 private:
  MPI_T_cvar_handle handle_ = MPI_T_CVAR_HANDLE_NULL;
};

}  // namespace teamtune
