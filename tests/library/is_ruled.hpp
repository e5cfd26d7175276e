#pragma once

#include <mpi.h>

#include <cstdlib>

/// Whether a file of rules is loaded, and so governs calls on this communicator.
inline bool is_ruled(MPI_Comm comm) {
  return comm == MPI_COMM_WORLD && (std::getenv("MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE") != nullptr ||
                                    std::getenv("OMPI_MCA_coll_tuned_dynamic_rules_filename") != nullptr);
}
