#pragma once

#include <teamtune/detail/mpi_spec.hpp>

#include "measure/experiment.hpp"

namespace teamtune {

inline constexpr const char* strict_hint = "mpi_assert_strict_persistent_collective_ordering";

/// Work to do while the first step is under way. Its argument lets MPI make progress.
using Overlap = std::function<void(const std::function<void()>&)>;

/// One config of an MPI workload. Every rank makes the same calls and gets the same answers, a Skip too.
/// `flush` is empty for a warm cache. `overlap` may be empty.
std::unique_ptr<Trial> exchange_trial(const Setup& setup, const detail::MpiSpec& spec, const Settings& config,
                                      const Exchange& exchange, Overlap overlap, const std::function<void()>& flush);

/// The share of an exchange's time that running it beside a kernel saves. Noise can take it outside 0 to 1.
inline double hidden_share(double communication, double compute, double both) {
  return (communication + compute - both) / communication;
}

}  // namespace teamtune
