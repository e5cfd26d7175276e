#pragma once

// How the libraries of bench/tool get into a program.

#include <filesystem>
#include <string>
#include <vector>

#include "platform/process/process.hpp"

namespace teamtune {

/// Throws InputError when this environment or the command loads a Kokkos tool, whose one place `purpose` needs.
void require_no_own_tool(const std::vector<std::string>& command, const std::string& purpose);

/// The CMake script that instruments a project, where it was built or installed.
std::filesystem::path instrument_script();

// Each of these throws RunError when a library is not where it was built or installed.

/// For counting kernels, and if asked MPI calls too, into a folder.
Variables counting_variables(const std::filesystem::path& folder, bool with_mpi);

/// A library as LD_PRELOAD names it, and the folder that LD_LIBRARY_PATH then needs, if any.
struct Preloaded {
  std::string name;
  std::string folder;
};
/// By its name in bench/tool, as in "view".
Preloaded preloaded_tool(const std::string& name);
/// Adds it to whatever the variables or our own environment preload.
void preload(Variables& variables, const std::string& tool);

}  // namespace teamtune
