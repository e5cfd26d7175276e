#pragma once

// The parts of teamtune::apply that need MPI. They are all in this header, so the library itself links none.

#include <mpi.h>

#include <array>
#include <string>
#include <teamtune/apply.hpp>
#include <teamtune/detail/mpi_library.hpp>
#include <teamtune/detail/variant.hpp>
#include <teamtune/online.hpp>

namespace teamtune {

/// `this_device()` with its MPI library, so that a variant tuned on another library is not used.
inline Device this_mpi_device() {
  Device device = this_device();
  device.mpi = detail::mpi_library();
  return device;
}

namespace detail {

/// The fastest that a caller of `mpi_variant` can run. Nothing checks the caller's own calls, so it is "blocking"
/// unless the entry is for these very ranks and sizes.
std::string variant_by_hand(const Table& from, std::string_view workload, const Settings& problem);

}  // namespace detail

/// The variant for an exchange on `comm`, such as "persistent_wait"; "blocking" unless it was tuned with these ranks
/// and sizes. Collective: rank 0 looks it up, adding `ranks` to the problem, and tells the others. `from` should be a
/// table for `this_mpi_device()`.
inline std::string mpi_variant(const Table& from, MPI_Comm comm, std::string_view workload, Query problem) {
  Settings values = to_settings(problem);
  values.set("ranks", detail::size_of(comm));
  std::array<char, 32> name{};
  // A strict table throws for a misspelt name, and must do so on every rank.
  from.find(workload, values);
  if (detail::rank_in(comm) == 0) detail::variant_by_hand(from, workload, values).copy(name.data(), name.size() - 1);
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
  ranks.rank = detail::rank_in(comm);
  ranks.maximum = [comm](double* values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm);
  };
  return ranks;
}

}  // namespace teamtune
