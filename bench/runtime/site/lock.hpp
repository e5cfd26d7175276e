#pragma once

// The processes of an application tune one at a time. None waits for another while it has the lock, and the kernel
// takes it from one that dies, so this cannot deadlock whichever sites they reach. It needs no MPI.

#include <filesystem>

#include "support/files.hpp"

namespace teamtune {

/// For std::scoped_lock.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

  /// These throw RunError on a file system without locks.
  void lock() const;
  void unlock() const;
  /// Returns once no process has the lock.
  void wait_until_free() const;

 private:
  void set(short type) const;

  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace teamtune
