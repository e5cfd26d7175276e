#pragma once

// The processes of an application tune one at a time. None waits for another while it has the turn, and the kernel
// takes it from one that dies, so this cannot deadlock whichever sites they reach. It needs no MPI.

#include <filesystem>
#include <teamtune/files.hpp>

namespace teamtune {

inline std::filesystem::path turn_file(const std::filesystem::path& folder) { return folder / ".teamtune-turn"; }

/// For std::scoped_lock.
class Turn {
 public:
  explicit Turn(const std::filesystem::path& folder);

  /// These throw RunError on a file system without locks.
  void lock() const;
  void unlock() const;
  /// Returns once no process has the turn.
  void wait_until_free() const;

 private:
  void set(short type) const;

  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace teamtune
