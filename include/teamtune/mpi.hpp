#pragma once

// Everything an MPI workload needs.

#include <teamtune/mpi_problem.hpp>
#include <teamtune/team_launch.hpp>
#include <teamtune/workload.hpp>
