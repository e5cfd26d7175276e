#pragma once

#include <vector>

#include "support/files.hpp"

namespace teamtune {

/// Asks the kernel how long the threads that run kernels have been ready to run, with other work on their CPUs.
class CpuWait {
 public:
  /// Kokkos must be initialised.
  CpuWait();

  /// The total so far. Threads wait for one another, so between two calls it grows by the longest wait of any.
  /// It stays at zero under a kernel that does not count.
  double seconds();

 private:
  struct Thread {
    Descriptor counters;
    double seconds = 0;
  };

  std::vector<Thread> threads_;
  double seconds_ = 0;
};

}  // namespace teamtune
