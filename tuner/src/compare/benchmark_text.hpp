#pragma once

#include <string>

namespace teamtune {

/// Turns what a Google Benchmark program printed into strict JSON with the same line numbers: without the program's
/// own output before and after, and with null for NaN and Infinity. Throws InputError.
std::string strict_benchmark_json(std::string text);

}  // namespace teamtune
