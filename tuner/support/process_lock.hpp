#pragma once

// A lock between processes. The kernel takes it from one that dies, and a forked child does not share it.

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "support/files.hpp"

namespace teamtune {

/// For std::scoped_lock. Its members throw RunError where there are no locks.
class ProcessLock {
 public:
  /// Between all nodes that see the file.
  static ProcessLock on_file(const std::filesystem::path& path);
  /// Between the processes of this user and node that give the same name. It needs no file, and lasts through an exec.
  static ProcessLock on_node(const std::string& name);

  void lock() const;
  bool try_lock() const;
  void unlock() const;
  /// Returns once no process has the lock.
  void wait_until_free() const;

  /// Shows others one of this process's descriptors, until it ends. Only one process may do so.
  void post(int descriptor) const;
  /// The path under /proc of the one that another has posted.
  std::optional<std::string> posted() const;

 private:
  ProcessLock(std::shared_ptr<Descriptor> file, off_t start, std::string subject)
      : file_(std::move(file)), start_(start), subject_(std::move(subject)) {}

  bool set(int command, short type, off_t offset = 0) const;

  std::shared_ptr<Descriptor> file_;
  /// The lock's own byte. Each of those after it stands for a descriptor.
  off_t start_;
  /// For an error's text.
  std::string subject_;
};

}  // namespace teamtune
