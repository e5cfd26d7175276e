#pragma once

#include <filesystem>
#include <string>

#include "compare/launch_results.hpp"

namespace teamtune {

/// All that one run of a command wrote when it was told to write `file`, as libteamtune_one_writer keeps it apart: the
/// rows of each program on the first rank that reports, and the errors on the others. Throws InputError with what is
/// missing, and calls the command `subject`.
LaunchResults read_gate_files(const std::filesystem::path& file, Metric metric, const std::string& subject);

}  // namespace teamtune
