#pragma once

// What the built-in MPI workloads share.

#include <teamtune/mpi.hpp>

namespace teamtune::kernels {

using Bytes = Buffer<unsigned char>;

/// From 8 bytes to `most`, eight times apart.
inline std::vector<Value> message_sizes(int most = 16 << 20) {
  std::vector<Value> sizes;
  for (int bytes = 8; bytes <= most; bytes *= 8) sizes.emplace_back(bytes);
  return sizes;
}

inline void require_message_size(Settings& problem) { require_int_sizes(problem, {"bytes"}); }

inline void require_whole_doubles(Settings& problem) {
  require_message_size(problem);
  if (static_cast<std::int64_t>(problem.at("bytes").number()) % sizeof(double) != 0) {
    throw Skip("axis bytes: " + problem.at("bytes").text() +
               " is not a multiple of 8, and this workload sends doubles");
  }
}

/// For `memory`: so many buffers of the message size, and so many more for each rank.
inline auto message_buffers(double fixed, double per_rank = 0) {
  return [=](const Settings& problem) {
    return problem.at("bytes").number() * (fixed + (per_rank * problem.at("ranks").number()));
  };
}

}  // namespace teamtune::kernels

/// A workload whose problem is a number of `bytes`.
#define TEAMTUNE_MESSAGE_WORKLOAD(function)           \
  TEAMTUNE_WORKLOAD(function)                         \
      .counts("bytes", message_sizes())               \
      .quick({{{"bytes", 8}}, {{"bytes", 64 << 10}}}) \
      .derive(require_message_size)

/// One that is named after its collective, and tries the library's algorithms for it.
#define TEAMTUNE_COLLECTIVE_WORKLOAD(function) TEAMTUNE_MESSAGE_WORKLOAD(function).algorithms(#function)
