#pragma once

#include <functional>
#include <string>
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
  Work work;
};

int world_rank();
int world_size();
/// Whether MPI can be handed the default memory space's pointers.
bool mpi_takes_device_memory();

const Kind& exchange_kind();
void tune_mpi(const Setup& setup, const MpiSpec& spec);

}  // namespace teamtune::detail
