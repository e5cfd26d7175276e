#pragma once

#include <array>
#include <string>
#include <vector>

#include "compare/launch_results.hpp"

namespace teamtune {

/// Where several programs of one side have a benchmark of one name, puts the program's name in front, as in
/// "dense: copy". That needs the same programs on both sides. Returns a warning if some name cannot be told apart.
std::vector<std::string> tell_programs_apart(std::array<std::vector<LaunchResults>, 2>& sides);

/// The cause of a benchmark that reported no error, and yet has no time.
inline constexpr const char* no_time_cause = "its time is missing, zero or not a number";

/// Adds the results of a program that the same command ran next. A name that is taken gets a number.
void add_next_program(LaunchResults& launch, LaunchResults next);

/// Adds a row for each benchmark that reported an error on another MPI rank.
void add_errors_of_rank(LaunchResults& launch, const LaunchResults& other, int rank);

}  // namespace teamtune
