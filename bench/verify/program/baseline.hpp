#pragma once

// What a program's plain runs print and write, as the measure of its other runs.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/process/private_files.hpp"
#include "platform/process/reading.hpp"
#include "verify/program/expected.hpp"
#include "verify/program/written.hpp"

namespace teamtune {

/// One run's output.
struct Results {
  Printed printed;
  std::shared_ptr<RunFiles> files;
};

/// All the numbers. Lines that teamtune prints in the program are left out, and so are the numbers that `time`
/// captures.
Printed printed_in(const Transcript& transcript, const OwnFigure& time);

/// The numbers that --result-from captures: as one list if it `keeps_order`, and otherwise by the lines that they are
/// in. Throws InputError when there are none or too many, or one is no finite number.
Printed captured_in(const Transcript& transcript, const Pattern& result, bool keeps_order);

inline constexpr const char* how_to_accept =
    "if that is expected, name the real results with --result-from, allow for it with --tolerance, or pass "
    "--any-results";

class Baseline {
 public:
  /// `are_named` says that the user has picked the results, so that nothing else counts.
  Baseline(Results first, bool are_named);

  /// Returns a printed result in which this run differs from the earlier ones; empty for none.
  std::string add_plain_run(const Results& run, const Leeway& leeway);
  std::size_t plain_runs() const { return runs_; }
  /// Empty when the run agrees.
  std::string difference(const Results& run, const Leeway& leeway) const;
  /// "results", "files", or with neither "kernels".
  const char* compared() const;

 private:
  std::vector<Written> written() const;

  Expected expected_;
  bool are_named_;
  std::size_t runs_ = 1;
  std::vector<std::shared_ptr<RunFiles>> files_;
};

}  // namespace teamtune
