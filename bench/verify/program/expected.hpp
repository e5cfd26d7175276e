#pragma once

#include <set>
#include <string>
#include <vector>

#include "verify/program/leeway.hpp"
#include "verify/program/printed.hpp"

namespace teamtune {

/// The results that plain runs of a program agree on.
class Expected {
 public:
  /// In a file, bare real numbers are a field, whose rows must keep their order.
  explicit Expected(Printed first, bool is_file = false);

  /// What this run has otherwise is no result from now on. Returns one such difference; empty for none.
  std::string add_plain_run(const Printed& run, const Leeway& leeway);
  bool has_results() const;
  /// Whether the program iterates until it converges.
  bool has_solver() const;
  /// As in "it printed 'events 10', where a plain run printed 'events 5'"; empty when the run agrees.
  std::string difference(const Printed& run, Leeway leeway) const;

 private:
  std::vector<const LineGroup*> partners_in(const Printed& run) const;

  Printed first_;
  /// The shapes of the warnings and errors of all plain runs.
  std::set<std::string> complaints_;
  bool has_several_runs_ = false;
  /// What plain runs themselves show.
  Leeway::Reorders reorders_ = Leeway::Reorders::none;
};

}  // namespace teamtune
