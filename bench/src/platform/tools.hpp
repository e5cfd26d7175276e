#pragma once

// How the libraries of bench/tool get into a program.

#include <filesystem>
#include <string>
#include <vector>

#include "platform/process.hpp"

namespace teamtune {

/// The setting by which this environment or the command loads a Kokkos tool of its own; empty when there is none.
std::string own_tool_of(const std::vector<std::string>& command);
/// Throws InputError, which says that `purpose` needs Kokkos's one place for a tool.
void require_no_own_tool(const std::vector<std::string>& command, const std::string& purpose);

// Each of these throws RunError when a library is not where it was built or installed.

/// For counting kernels, and if asked MPI calls too, into a folder.
Variables counting_variables(const std::filesystem::path& folder, bool with_mpi);
/// For answering the tuning hooks.
Variables hook_variables();

/// For keeping the writers of BENCHMARK_OUT apart. None for a teamtune that has been copied away from its libraries,
/// which can gate most programs all the same.
Variables one_writer_variables();

/// A new folder, which is removed with all that it holds.
class ScratchFolder {
 public:
  /// Its path starts with `prefix`. Throws InputError.
  explicit ScratchFolder(const std::filesystem::path& prefix);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace teamtune
