#pragma once

// Which of an application's processes may measure, and which may append to the journal and the events.
//
// Ranks on one device take turns, and those on different devices tune side by side. None waits for another while it has
// a lock, so this cannot deadlock whichever sites they reach. It needs no MPI.

#include <filesystem>
#include <functional>
#include <optional>

#include "journal/journal_writer.hpp"
#include "support/process_lock.hpp"

namespace teamtune {

/// Its members throw RunError.
class Turns {
 public:
  /// `is_one_at_a_time` makes all processes take turns, whatever their devices.
  Turns(const std::filesystem::path& folder, JournalWriter& journal, bool is_one_at_a_time);

  /// Calls `work` with the device and the journal to itself.
  void take(const std::function<void()>& work);
  /// Within that, lets other devices have the journal during `measure`, which gets the folder for a note of its fault.
  void beside_others(const std::function<void(const std::filesystem::path&)>& measure);
  bool may_be_beside_others() const { return is_side_by_side_; }

  /// Within a turn or outside one.
  void with_folder(const std::function<void()>& write);
  /// Returns once no other process measures on this device.
  void wait_for_device();

 private:
  const ProcessLock& device_lock();
  void lock_journal();
  void unlock_journal();

  std::filesystem::path folder_;
  JournalWriter& journal_;
  bool is_side_by_side_;
  ProcessLock folder_lock_;
  bool has_folder_ = false;
  std::string device_;
  std::optional<ProcessLock> device_lock_;
  std::filesystem::path side_;
};

}  // namespace teamtune
