#pragma once

#include <filesystem>
#include <optional>

#include "platform/process/supervisor.hpp"

namespace teamtune {

/// While it lives, this process leaves a note of the cause when it dies by its own doing. One per process.
class FaultNote {
 public:
  FaultNote(const std::filesystem::path& folder, bool supervised);
  FaultNote(const FaultNote&) = delete;
  FaultNote& operator=(const FaultNote&) = delete;
  ~FaultNote();

  /// For `before_mpi_abort`.
  static void note_mpi_abort();
  /// Ends this process for having taken too long.
  [[noreturn]] static void time_out();
};

/// Whether a process has left one, and so has died.
bool has_fault_note(const std::filesystem::path& folder);

/// Reads and removes the note of a folder's dead worker.
std::optional<Fault> take_fault(const std::filesystem::path& folder, double timeout_seconds);

}  // namespace teamtune
