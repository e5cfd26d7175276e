#pragma once

#include <functional>
#include <string>
#include <teamtune/detail/mpi_library.hpp>
#include <teamtune/exchange.hpp>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>
#include <vector>

namespace teamtune::detail {

/// What an MPI workload has said about its problem. The functions take the number of the round being checked.
struct MpiSpec {
  ExchangeFactory factory;
  std::vector<std::function<void(int)>> poisons;
  std::vector<std::function<void(int)>> sources;
  std::vector<std::function<std::string(int)>> checks;
  /// Whether no rank may leave the exchange before all have entered it.
  bool synchronizes = false;
  Work work;
  /// Launches a kernel in which every thread does so many dependent multiplications and touches no memory.
  void (*keep_busy)(std::int64_t) = nullptr;
};

int world_rank();
int world_size();

const Kind& exchange_kind();
void tune_mpi(const Setup& setup, const MpiSpec& spec);

}  // namespace teamtune::detail
