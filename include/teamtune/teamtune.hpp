#pragma once

// Everything a team workload needs.

#include <teamtune/launch_bounds.hpp>
#include <teamtune/team_launch.hpp>
#include <teamtune/team_problem.hpp>
#include <teamtune/workload.hpp>
