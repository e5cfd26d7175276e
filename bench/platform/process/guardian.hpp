#pragma once

// A process that is killed outright cannot end what it started, and the kernel tells only its direct children. So a
// guardian stands between teamtune and each command, and does it instead. Only the guardian is a subreaper, since
// teamtune may have children that it did not start: those of a shell that became teamtune by exec.

#include <sys/types.h>

#include <functional>

#include "platform/process/process.hpp"

namespace teamtune {

/// The body of a guardian, just forked from `parent`. It forks again for `start`, which gets the guardian's id and must
/// not return. On SIGTERM, or the parent's death, it ends that child. It then waits for what the child has left, as far
/// as the options ask, kills the rest, and ends as the child did. Of the parent's files it keeps only `pipe`, whose
/// closing tells the parent that all is over.
[[noreturn]] void guard(pid_t parent, int pipe, const ProcessOptions& options, GuardianReport& report,
                        const std::function<void(pid_t)>& start);

}  // namespace teamtune
