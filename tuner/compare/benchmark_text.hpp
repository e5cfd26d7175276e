#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace teamtune {

/// Every MPI rank empties the file that --benchmark_out names, which leaves zero bytes in place of what rank 0 had
/// written until then. This makes the rows after those a document again, and returns whether it had to.
bool restore_lost_start(std::string& text);

/// Turns what a Google Benchmark program printed into strict JSON with the same line numbers: without the program's
/// own output before and after, and with null for NaN and Infinity. Throws InputError.
std::string strict_benchmark_json(std::string text);

/// The place and the cause of an error that the parser found at `byte`, counted from 1.
std::string syntax_fault(std::string_view json, std::size_t byte, const std::string& parser_said);

}  // namespace teamtune
