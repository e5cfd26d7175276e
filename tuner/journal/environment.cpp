#include "journal/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <span>

#include "journal/machine.hpp"

namespace teamtune {
namespace {

// Each of these is the start of NAME=VALUE.
constexpr std::array kernel_settings{
    "OMP_WAIT_POLICY=",     "OMP_DYNAMIC=", "GOMP_SPINCOUNT=",    "KMP_BLOCKTIME=",         "CUDA_LAUNCH_BLOCKING=",
    "HIP_LAUNCH_BLOCKING=", "HSA_XNACK=",   "KOKKOS_TOOLS_LIBS=", "KOKKOS_PROFILE_LIBRARY="};
constexpr std::array mpi_settings{"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", "OMPI_MCA_", "UCX_",   "UCC_",
                                  "FI_",        "I_MPI_",      "MV2_",   "MVP_",      "HCOLL_", "PSM2_"};
// What launchers, batch systems and modules set among those: addresses, ids and paths, which change from job to job.
constexpr std::array bookkeeping{"MPIR_CVAR_CH3_INTERFACE_HOSTNAME=",
                                 "MPICH_INTERFACE_HOSTNAME=",
                                 "OMPI_MCA_orte_",
                                 "OMPI_MCA_ess",
                                 "OMPI_MCA_pmix",
                                 "OMPI_MCA_plm",
                                 "OMPI_MCA_ras",
                                 "OMPI_MCA_rmaps_",
                                 "OMPI_MCA_routed",
                                 "OMPI_MCA_hwloc_",
                                 "OMPI_MCA_shmem_RUNTIME_",
                                 "OMPI_MCA_mpi_oversubscribe=",
                                 "OMPI_MCA_initial_wdir=",
                                 "OMPI_MCA_num_procs=",
                                 "OMPI_MCA_cpu_type=",
                                 "OMPI_MCA_PREFIXES=",
                                 "I_MPI_HYDRA_",
                                 "I_MPI_INFO_",
                                 "I_MPI_PIN_INFO=",
                                 "I_MPI_PIN_MAPPING=",
                                 "I_MPI_MPIRUN=",
                                 "FI_CXI_COLL_",
                                 "FI_CXI_HWCOLL_"};

bool is_among(std::string_view variable, std::span<const char* const> wanted) {
  const auto begins = [&](const char* prefix) { return variable.starts_with(prefix); };
  return std::ranges::any_of(wanted, begins) && std::ranges::none_of(bookkeeping, begins);
}

// MPI_Init sets some of these itself, so they are read from what the kernel kept of the start.
void add_variables(Settings& facts, const char* fact, std::span<const char* const> wanted) {
  std::set<std::string> found;
  std::ifstream start("/proc/self/environ");
  for (std::string variable; std::getline(start, variable, '\0');) {
    if (is_among(variable, wanted)) found.insert(variable);
  }
  if (!found.empty()) facts.set(fact, fmt::to_string(fmt::join(found, " ")));
}

}  // namespace

bool is_recorded_setting(std::string_view variable) {
  return is_among(variable, kernel_settings) || is_among(variable, mpi_settings);
}

Settings environment_facts(bool has_world) {
  Settings facts;
  add_variables(facts, environment_fact, kernel_settings);
  if (has_world) add_variables(facts, mpi_environment_fact, mpi_settings);
  return facts;
}

bool has_other_environment(const Settings& machine, const Settings& here) {
  const auto differs = [&](const char* fact) { return machine.text_or(fact, "") != here.text_or(fact, ""); };
  return differs(environment_fact) || (has_world(machine) && differs(mpi_environment_fact));
}

}  // namespace teamtune
