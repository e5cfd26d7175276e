#pragma once

// All that the commands need of workloads, and so of Kokkos, MPI and Google Benchmark. The folder workloads/ defines
// it. With TEAMTUNE_WORKLOADS=OFF no_workloads.cpp does, and throws InputError for what cannot be done.

#include <functional>
#include <string>
#include <teamtune/lookup.hpp>
#include <vector>

#include "platform/process/command_line.hpp"
#include "platform/process/tools.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// Prints every workload with its axes.
void list_workloads(bool as_json);

/// `sweep`, `tune` or `check` without a command. Returns an exit status.
int measure_workloads(const Request& request);

/// Proves a table's MPI rules afresh, writes them to `out` or beside it, and prints the environment that loads them.
void export_mpi_rules(const std::string& path, const std::vector<std::string>& launcher, const std::string& out);

/// The environment that loads those rules in a command, after proving them if that has not been done. Throws InputError
/// or RunError for whatever stands in the way.
Delivery mpi_rules_for(const CommandLine& command, const std::vector<TableRow>& table, const std::string& path,
                       const std::vector<std::string>& launcher);

/// The MPI library that this program links; empty for none.
std::string linked_mpi_library();

/// Whether this process is the one of its launch that speaks for all.
bool is_speaker();

/// Runs `command`, unless the arguments say that teamtune has started this process for itself, as it does a worker.
/// Prints an error once for all ranks, ends MPI, and returns the exit status.
int run_as_rank(const std::vector<std::string>& arguments, const std::function<int()>& command);

}  // namespace teamtune
