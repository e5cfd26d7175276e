#pragma once

#include <vector>

#include "verify/reference.hpp"

namespace teamtune {

/// The numbers of one output that have been past their tolerance, perhaps only because the terms of their sums cancel.
///
/// Two things clear a number. Some launch makes it so large that the difference would have passed. And the config shows
/// about as much rounding in numbers that pass, since otherwise the difference was no rounding.
class Doubts {
 public:
  /// Takes in the output as a config has just left it. That takes a pass on the host, and so until a number is in
  /// doubt, only the first launch is kept, and only if it is small.
  void update(const Reference::Checked& output, Deviation::Level level);
  bool any() const { return open_ > 0; }

 private:
  struct Number {
    double largest = 0;
    /// The size that would clear it.
    double needed = 0;
    double difference = 0;
  };

  std::vector<Number> numbers_;
  bool has_doubted_ = false;
  double noise_ = 0;
  std::size_t open_ = 0;
};

}  // namespace teamtune
