#pragma once

// Everything a team workload needs.

#include <teamtune/team_launch.hpp>
#include <teamtune/team_problem.hpp>
#include <teamtune/workload.hpp>
