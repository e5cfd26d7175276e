// Shared libraries that the run has written. The loader opens files by itself, so it has to be told where they are.

#include <link.h>

#include "place.hpp"
#include "platform/process/view_layout.hpp"

namespace teamtune::view {
namespace {

using KeptPath = std::array<char, Path::capacity + 1>;

// Null when the path will do as it is. The loader copies a name before it runs any code that could ask again.
[[gnu::noinline]] const char* diverted(const char* path, KeptPath& kept) {
  if (path == nullptr || std::strchr(path, '/') == nullptr || std::strchr(path, '$') != nullptr) return nullptr;
  Place place(AT_FDCWD, path, Links::follow);
  const bool starts_in_run = path[0] == '/' ? std::strstr(path, folder_prefix) != nullptr : works_in_own_folder();
  if (place.found() != 0 ? !place.is_hidden : !place.is_diverted && !starts_in_run) return nullptr;
  // One that the run has removed is not to be found.
  if (place.found() != 0) place.use_written();
  const char* real = place.real.c_str();
  std::memcpy(kept.data(), real, std::strlen(real) + 1);
  return kept.data();
}

}  // namespace
}  // namespace teamtune::view

using namespace teamtune::view;

// It must end in a jump, since dlopen searches the paths of whichever library it returns to.
TEAMTUNE_REPLACE(void*, dlopen, (const char* path, int flags)) {
  static thread_local KeptPath kept;
  const char* real = diverted(path, kept);
  return TEAMTUNE_NEXT(dlopen)(real != nullptr ? real : path, flags);
}

// For LD_AUDIT, through which the loader asks about each path that it tries.
TEAMTUNE_REPLACE(unsigned, la_version, (unsigned version)) { return std::min<unsigned>(version, LAV_CURRENT); }
TEAMTUNE_REPLACE(const char*, la_objsearch, (const char* path, std::uintptr_t*, unsigned)) {
  // The loader holds its lock, and may not have set up threads yet.
  static KeptPath kept;
  const char* real = diverted(path, kept);
  return real != nullptr ? real : path;
}
