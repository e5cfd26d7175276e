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

  /// Calls work(first, end) for one part of `size` items on each helper, and waits for them.
  template <class Work>
  void share_out(int size, const Work& work) const {
    const auto boundary = [&](std::size_t share) { return static_cast<int>(size * share / count_); };
    std::vector<std::future<void>> shares(count_);
    for (std::size_t i = 0; i < count_; ++i) shares[i] = start([&, i] { work(boundary(i), boundary(i + 1)); });
    for (auto& share : shares) share.get();
  }

  template <class Work>
  void for_each(int size, const Work& work) const {
    share_out(size, [&](int first, int end) {
      for (int item = first; item < end; ++item) work(item);
    });
  }

 private:
  std::vector<int> cpus_ = usable_cpus();
  /// More would only wait for the disk or for memory.
  std::size_t count_ = std::min(whole_cpus(), 8);
};

}  // namespace teamtune::kernels
