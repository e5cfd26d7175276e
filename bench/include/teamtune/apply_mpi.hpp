#pragma once

// The parts of teamtune::apply that need MPI. They are all in this header, so the library itself links none.

#include <mpi.h>

#include <array>
#include <string>
#include <teamtune/apply.hpp>
#include <teamtune/online.hpp>

namespace teamtune {

/// `this_device()` with its MPI library, so that a variant tuned on another library is not used.
inline Device this_mpi_device() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  Device device = this_device();
  device.mpi = mpi_library_name(version.data());
  return device;
}

/// The variant for an exchange on `comm`, such as "persistent_wait"; "blocking" by default. Collective: rank 0 looks
/// it up, adding `ranks` to the problem, and tells the others. `from` should be a table for `this_mpi_device()`.
inline std::string mpi_variant(const Table& from, MPI_Comm comm, std::string_view workload, Query problem) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  Settings values = to_settings(problem);
  values.set("ranks", ranks);
  std::array<char, 32> name{"blocking"};
  const std::string tuned = from.find(workload, values).config.text_or("variant", "");
  for (const char* known : {"nonblocking_wait", "nonblocking_test", "persistent_wait", "persistent_test",
                            "persistent_strict", "partitioned"}) {
    if (tuned == known) tuned.copy(name.data(), name.size() - 1);
  }
  MPI_Bcast(name.data(), name.size(), MPI_CHAR, 0, comm);
  return name.data();
}

/// The same from the table that TEAMTUNE_TABLE names.
inline std::string mpi_variant(MPI_Comm comm, std::string_view workload, Query problem) {
  static const Table ours = table().only_for(this_mpi_device());
  return mpi_variant(ours, comm, workload, problem);
}

/// For OnlineOptions: these ranks tune in step, by the slowest one's times, and rank 0 saves the result.
inline Ranks ranks_of(MPI_Comm comm) {
  Ranks ranks;
  MPI_Comm_rank(comm, &ranks.rank);
  ranks.maximum = [comm](double* values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm);
  };
  return ranks;
}

}  // namespace teamtune
