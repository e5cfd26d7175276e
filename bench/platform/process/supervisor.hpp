#pragma once

// The one loop that starts a process again until its work is done, be it a worker, an application or a set of ranks.

#include <functional>
#include <optional>
#include <string>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>

#include "platform/process/process.hpp"

namespace teamtune {

/// Why a process died.
struct Fault {
  /// None when it left no note, as when something outside killed it.
  std::optional<Status> status;
  std::string cause;
};

struct Ending {
  Exit exit;
  /// What counts against the work that was in flight, if any was.
  std::optional<Fault> fault{};
  /// Whether another start is worth trying even when nothing is blamed.
  bool may_be_accident = false;
};

struct Supervision {
  /// Runs the process once, on the work that is left.
  std::function<Exit()> start;
  /// Fills in the rest of an ending from its exit, or throws to give up.
  std::function<void(Ending&)> diagnose;
  /// Records the fault, whose cause now ends with the process's last words. True when it is to start again.
  std::function<bool(const Fault&)> blame;
};

/// Returns the first ending that calls for no other start. Throws Stopped.
Ending supervise(const Supervision& supervision);

/// The user or a batch system has asked for an end.
class Stopped : public RunError {
 public:
  Stopped() : RunError("stopped") {}
};

void throw_if_stopped();

}  // namespace teamtune
