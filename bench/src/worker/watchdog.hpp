#pragma once

#include <csignal>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>
#include <teamtune/records.hpp>

namespace teamtune {

/// Ends this process when a step takes too long, and leaves a note of the cause when it dies, however it dies.
/// It uses kernel timers, so no thread competes with the kernels being timed. One per process.
class Watchdog {
 public:
  /// With no supervisor to explain its death, the process does so itself.
  explicit Watchdog(const std::filesystem::path& note, bool supervised = true);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// The next step has this long. Zero means no limit.
  void allow(double seconds);

 private:
  timer_t alarm_{};
  timer_t backstop_{};
};

/// Where a dying worker leaves the cause.
inline std::filesystem::path fault_note(const std::filesystem::path& folder) { return folder / ".fault"; }

struct Fault {
  Status status;
  std::string cause;
};

/// Reads and removes a watchdog's note.
std::optional<Fault> take_fault(const std::filesystem::path& note, double timeout_seconds);

}  // namespace teamtune
