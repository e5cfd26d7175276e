// Paths that a program is told. The kernel's working directory is the original folder, or else the run's own.

#include <cstdlib>

#include "place.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// A null buffer asks for one from the heap.
char* hand_over(const Path& path, char* buffer, std::size_t size) {
  const std::size_t needed = std::strlen(path.c_str()) + 1;
  if (buffer != nullptr && size == 0) return fail(-EINVAL);
  if (size != 0 && size < needed) return fail(-ERANGE);
  if (buffer == nullptr) buffer = static_cast<char*>(std::malloc(std::max(size, needed)));
  return buffer == nullptr ? nullptr : static_cast<char*>(std::memcpy(buffer, path.c_str(), needed));
}

}  // namespace
}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, chdir, (const char* path)) {
  const Place place(AT_FDCWD, path, Links::follow);
  return finish(place.found() != 0 ? place.found() : kernel(SYS_chdir, place.real.c_str()));
}

TEAMTUNE_REPLACE(char*, getcwd, (char* buffer, std::size_t size)) {
  // Slurm's daemon, which has no view, changes to the folder that srun names.
  if (std::string_view(program_invocation_short_name) == "srun") return TEAMTUNE_NEXT(getcwd)(buffer, size);
  Path path;
  const long error = path_of(AT_FDCWD, path);
  return error != 0 ? fail(error) : hand_over(path, buffer, size);
}
TEAMTUNE_ALIAS(__getcwd_chk, getcwd);
TEAMTUNE_REPLACE(char*, get_current_dir_name, ()) { return teamtune_getcwd(nullptr, 0); }

TEAMTUNE_REPLACE(char*, realpath, (const char* path, char* buffer)) {
  if (path == nullptr) return fail(-EINVAL);
  Place place(AT_FDCWD, path, Links::follow);
  if (place.found() != 0) return fail(place.found());
  if (place.layer == Layer::shared) {
    if (TEAMTUNE_NEXT(realpath)(place.real.c_str(), place.path.data()) == nullptr) return nullptr;
    place.path.resize(std::strlen(place.path.data()));
    to_view(place.path);
  }
  return hand_over(place.path, buffer, buffer != nullptr ? PATH_MAX : 0);
}
TEAMTUNE_ALIAS(__realpath_chk, realpath);
TEAMTUNE_REPLACE(char*, canonicalize_file_name, (const char* path)) { return teamtune_realpath(path, nullptr); }
