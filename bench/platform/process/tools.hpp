#pragma once

// How the libraries of bench/tool get into a program.

#include <filesystem>
#include <string>
#include <vector>

#include "platform/process/process.hpp"

namespace teamtune {

/// Throws InputError when this environment or the command loads a Kokkos tool, whose one place `purpose` needs.
void require_no_own_tool(const std::vector<std::string>& command, const std::string& purpose);

// Each of these throws RunError when a library is not where it was built or installed.

/// For counting kernels, and if asked MPI calls too, into a folder.
Variables counting_variables(const std::filesystem::path& folder, bool with_mpi);

/// A library as LD_PRELOAD names it, and the folder that LD_LIBRARY_PATH then needs, if any.
struct Preloaded {
  std::string name;
  std::string folder;
};
/// The one that gives a run its private files.
Preloaded view_library();
/// Adds that one to whatever the variables or our own environment preload.
void preload_view(Variables& variables);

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
