#pragma once

// The files that a program writes, as its results.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "verify/program/leeway.hpp"

namespace teamtune {

/// From each file's own path to where one run's content of it is.
using Written = std::map<std::filesystem::path, std::filesystem::path>;

/// Whether these plain runs all wrote some file alike: the same numbers in text, or else the same bytes.
bool have_agreed_files(const std::vector<Written>& plain_runs);

/// How a run differs in those files; empty when it does not. `leeway` is for text. Other files go by `for_bytes`, and
/// without that need only exist.
std::string file_difference(const Written& run, const std::vector<Written>& plain_runs, const Leeway& leeway,
                            const Leeway* for_bytes);

}  // namespace teamtune
