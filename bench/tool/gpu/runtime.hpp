#pragma once

// The CUDA or HIP runtime of a program, found at run time.

#include <cstddef>

#include "platform/process/counters.hpp"

namespace teamtune::tool {

struct Dim3 {
  unsigned x;
  unsigned y;
  unsigned z;
};

class GpuRuntime {
 public:
  using Launch = int(const void* kernel, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes,
                     void* stream);

  /// The one in which the code at `caller` would have found the function `name` without us.
  GpuRuntime(const void* caller, const char* name);

  /// Null when there is none.
  Launch* launch() const { return launch_; }
  /// Of a kernel that this thread has just launched. All zero when the runtime does not say.
  counters::GpuUse use_of(const void* kernel, int block_threads, std::size_t shared_bytes) const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;

  bool is_hip_;
  void* library_ = nullptr;
  Launch* launch_ = nullptr;
};

}  // namespace teamtune::tool
