#pragma once

// CUDA's and HIP's calls, found in the program at run time, so that no build of teamtune needs either.

#include <cstddef>
#include <optional>
#include <string_view>

namespace teamtune {

/// The two have the same signatures, and return 0 on success.
struct GpuDriver {
  using Handle = void*;

  int (*device_name)(char* name, int length, int device);
  int (*create_event)(Handle* event, unsigned flags);
  int (*record_event)(Handle event, Handle stream);
  int (*wait_for_event)(Handle event);
  int (*milliseconds_between)(float* result, Handle first, Handle second);
  int (*create_stream)(Handle* stream, unsigned flags);
  int (*add_callback)(Handle stream, void (*callback)(Handle stream, int status, void* data), void* data,
                      unsigned flags);
  int (*allocate)(Handle* memory, std::size_t bytes);
  int (*fill)(Handle memory, unsigned char value, std::size_t bytes, Handle stream);
};

/// Nothing for another back end than "Cuda" and "HIP", or before the program has loaded the driver.
std::optional<GpuDriver> find_gpu_driver(std::string_view back_end);

}  // namespace teamtune
