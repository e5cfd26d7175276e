#pragma once

// A process that is killed outright cannot end what it started, and the kernel tells only its direct children. So a
// guardian stands between teamtune and each command, and does it instead.

#include <sys/types.h>

#include <functional>

namespace teamtune {

/// The body of a guardian, just forked from `parent`. It forks again for `start`, which gets the guardian's id and must
/// not return. On SIGTERM, or the parent's death, it ends that child. It then kills all that the child has left, and
/// ends as the child did. Of the parent's files it keeps only `pipe`, whose closing tells the parent that all is over.
[[noreturn]] void guard(pid_t parent, int pipe, const std::function<void(pid_t)>& start);

/// Kills and reaps every process below this one, which must be a subreaper.
void kill_descendants();

}  // namespace teamtune
