#pragma once

#include <string>

namespace teamtune {

/// A digest of this program and of the shared libraries that it is linked to. Those that are preloaded or opened later,
/// such as MPI's plug-ins, do not count, because they differ among the processes of one run.
const std::string& build_digest();

/// The same with the place of a static object, and with the library that has it, however that was loaded.
std::string build_digest_at(const void* object);

}  // namespace teamtune
