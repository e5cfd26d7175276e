#pragma once

#include <iosfwd>

#include "journal/journal.hpp"

namespace teamtune {

/// What the names of a problem's rows start with, as in "gemv/rows:64/cols:8".
std::string problem_name(const std::string& workload, const Settings& problem);

/// Writes results.json in Google Benchmark's format: a repetition per sample, and an error row per failed config.
void write_benchmark_json(std::ostream& out, const Journal& journal);

}  // namespace teamtune
