#pragma once

namespace teamtune {

/// The whole command line, over the workloads linked into the program; returns the exit status.
/// `teamtune::main` calls it. Call it before Kokkos or MPI is initialised.
int run(int argc, char** argv);

}  // namespace teamtune
