#pragma once

#include <mpi.h>

#include <teamtune/problem.hpp>

namespace teamtune {

/// The ranks that run this problem together. The workload must have `.uses_mpi()` after TEAMTUNE_WORKLOAD, or be an
/// exchange; teamtune then initialises and finalises MPI.
inline MPI_Comm communicator(const Problem& problem) {
  problem.require_mpi();
  return MPI_COMM_WORLD;
}

}  // namespace teamtune
