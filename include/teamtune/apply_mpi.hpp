#pragma once

// The parts of teamtune::apply that need MPI. They are all in this header, so the library itself links none.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <string>
#include <teamtune/apply.hpp>
#include <teamtune/detail/exchange_site.hpp>
#include <teamtune/detail/mpi_peers.hpp>
#include <teamtune/online.hpp>

namespace teamtune {

/// `this_device()` with its MPI library, so that a variant tuned on another library is not used.
inline Device this_mpi_device() {
  Device device = this_device();
  device.mpi = detail::mpi_library();
  return device;
}

/// The fastest variant that you can run by hand for an exchange on `comm`, such as "persistent_wait". Nothing checks
/// your own calls, so it is "blocking" unless it was tuned with these ranks and sizes. Collective: rank 0 looks it up,
/// adding `ranks` to the problem, and tells the others. `from` is a table for `this_mpi_device()`, or null for the one
/// that TEAMTUNE_TABLE names.
inline std::string mpi_variant(MPI_Comm comm, std::string_view workload, Query problem, const Table* from = nullptr) {
  detail::AgreedExchange exchange;
  exchange.label = workload;
  exchange.library = detail::mpi_library();
  exchange.default_variant = detail::variant_index("blocking");
  exchange.by_hand.emplace(to_settings(problem)).set("ranks", detail::size_of(comm));
  exchange.table = from;
  return std::string(detail::variants.at(detail::agree_on_answer(exchange, detail::MpiPeers(comm)).variant).name);
}

/// For OnlineOptions: these ranks tune in step, by the slowest one's times, and rank 0 saves the result.
inline Ranks ranks_of(MPI_Comm comm) {
  Ranks ranks;
  ranks.rank = detail::rank_in(comm);
  ranks.maximum = [comm](double* values, int count) { detail::MpiPeers(comm).maximum(values, count); };
  return ranks;
}

}  // namespace teamtune
