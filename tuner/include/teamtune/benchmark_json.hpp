#pragma once

#include <iosfwd>
#include <teamtune/journal.hpp>

namespace teamtune {

/// Writes results.json in Google Benchmark's format: a repetition per sample, and an error row per failed config.
void write_benchmark_json(std::ostream& out, const Journal& journal);

}  // namespace teamtune
