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
  bool has_solver() const { return has_solver_; }
  /// As in "it printed 'events 10', where a plain run printed 'events 5'"; empty when the run agrees.
  std::string difference(const Printed& run, Leeway leeway) const;

 private:
  using Row = std::vector<PrintedNumber>;

  /// For each group of the first run: whether it counts, and by row and column the numbers that do not.
  struct Mask {
    bool is_steady = true;
    bool is_ordered = false;
    std::vector<std::vector<bool>> is_loose;
  };
  struct Cell {
    std::size_t row;
    std::size_t column;
    const Row* theirs;
  };

  std::vector<const LineGroup*> partners_in(const Printed& run) const;
  bool counts(std::size_t group, std::size_t row, std::size_t column) const;
  void loosen_moving_times(std::size_t group, const LineGroup* theirs);
  bool has_results(std::size_t group) const;
  std::vector<Cell> differing_cells(std::size_t group, const LineGroup& theirs, const Leeway& leeway) const;
  bool ends_alike(std::size_t group, const LineGroup& theirs, const Leeway& leeway) const;
  std::string describe(std::size_t group, const Cell& cell) const;

  Printed first_;
  std::vector<Mask> masks_;
  /// The shapes of the warnings and errors of all plain runs.
  std::set<std::string> complaints_;
  bool has_solver_ = false;
  bool has_several_runs_ = false;
  /// What plain runs themselves show.
  Leeway::Reorders reorders_ = Leeway::Reorders::none;
};

}  // namespace teamtune
