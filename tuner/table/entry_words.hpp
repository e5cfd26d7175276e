#pragma once

// How messages speak of a table's entries and machines.

#include <string>
#include <teamtune/lookup.hpp>

namespace teamtune {

/// As in "Cuda on NVIDIA H200".
std::string device_text(const Settings& machine);

/// The same with all else that a lookup tells machines apart by, as in "OpenMP on AMD EPYC, 2 threads".
std::string conditions_text(const Settings& machine);

/// As in "gemv rows=64 cols=8".
std::string problem_text(const TableRow& entry);

/// What the winner changes in the default, or "the default".
std::string winner_text(const TableRow& entry);

/// As in "needs a set-up of 120 ms"; empty for a winner without one.
std::string setup_text(const Settings& facts);

}  // namespace teamtune
