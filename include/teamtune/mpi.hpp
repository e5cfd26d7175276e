#pragma once

// Everything an MPI workload needs.

#include <Kokkos_Core.hpp>
#include <teamtune/mpi_problem.hpp>
#include <teamtune/team_launch.hpp>
#include <teamtune/workload.hpp>
