#pragma once

#include <algorithm>
#include <future>
#include <vector>

#include "platform/host.hpp"

namespace teamtune::kernels {

/// Threads for work on the host. A Kokkos back end will not do: a matrix is first read before Kokkos starts, and beside
/// a GPU the host's is often Serial.
class Helpers {
 public:
  std::size_t count() const { return count_; }

  template <class Work>
  auto start(Work work) const {
    return std::async(std::launch::async, [this, work] {
      // A new thread inherits the one CPU that OpenMP has bound its parent to.
      run_on(cpus_);
      return work();
    });
  }

 private:
  std::vector<int> cpus_ = usable_cpus();
  /// More would only wait for the disk or for memory.
  std::size_t count_ = std::min(whole_cpus(), 8);
};

}  // namespace teamtune::kernels
