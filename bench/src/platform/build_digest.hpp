#pragma once

#include <string>

namespace teamtune {

/// A digest of this program and of the shared libraries that it is linked to. Those that are preloaded or opened later,
/// such as MPI's plug-ins, do not count, because they differ among the processes of one run.
const std::string& build_digest();

}  // namespace teamtune
