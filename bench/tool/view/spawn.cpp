// posix_spawn and what is built on it. Its child opens files and starts the program inside the C library.

#include <spawn.h>

#include <cstdio>

#include "changes.hpp"
#include "programs.hpp"

using namespace teamtune::view;

using Actions = posix_spawn_file_actions_t;

namespace {

// The folder that this thread's latest list of actions changes to. Its later paths are from there.
thread_local const Actions* moving_actions = nullptr;
thread_local int moved_to = -1;

int folder_after(const Actions* actions) {
  return actions != nullptr && actions == moving_actions ? moved_to : AT_FDCWD;
}

void note_move(const Actions* actions, long folder) {
  if (moved_to >= 0) kernel(SYS_close, moved_to);
  moving_actions = folder >= 0 ? actions : nullptr;
  moved_to = static_cast<int>(folder);
}

}  // namespace

TEAMTUNE_REPLACE(int, posix_spawn,
                 (pid_t * child, const char* path, const Actions* actions, const posix_spawnattr_t* attributes,
                  Words arguments, Words environment)) {
  const Starter starter{folder_after(actions), TEAMTUNE_NEXT(posix_spawn), child, actions, attributes};
  return -start_program(starter, path, arguments, environment);
}

TEAMTUNE_REPLACE(int, posix_spawnp,
                 (pid_t * child, const char* name, const Actions* actions, const posix_spawnattr_t* attributes,
                  Words arguments, Words environment)) {
  Path path;
  const long error = find_on_path(folder_after(actions), name, path);
  return error != 0 ? -error : teamtune_posix_spawn(child, path.c_str(), actions, attributes, arguments, environment);
}

TEAMTUNE_REPLACE(int, posix_spawn_file_actions_addopen,
                 (Actions * actions, int descriptor, const char* path, int flags, mode_t mode)) {
  const PlaceToOpen place(folder_after(actions), path, flags);
  // An empty path fails in the child, which is where the caller expects it. A link such as /dev/stdout means the
  // child's.
  const bool is_device = std::string_view(path).starts_with("/dev/") || std::string_view(path).starts_with("/proc/");
  const char* real = place.error != 0 ? "" : place.real.c_str();
  return TEAMTUNE_NEXT(posix_spawn_file_actions_addopen)(
      actions, descriptor, is_device && place.layer == Layer::shared ? path : real, flags, mode);
}

TEAMTUNE_REPLACE(int, posix_spawn_file_actions_addchdir_np, (Actions * actions, const char* path)) {
  const Place place(folder_after(actions), path, Links::follow);
  const char* real = place.found() != 0 ? "" : place.real.c_str();
  note_move(actions, kernel(SYS_openat, AT_FDCWD, real, O_PATH | O_CLOEXEC));
  return TEAMTUNE_NEXT(posix_spawn_file_actions_addchdir_np)(actions, real);
}

TEAMTUNE_REPLACE(int, posix_spawn_file_actions_addfchdir_np, (Actions * actions, int folder)) {
  note_move(actions, kernel(SYS_fcntl, folder, F_DUPFD_CLOEXEC, 0));
  return TEAMTUNE_NEXT(posix_spawn_file_actions_addfchdir_np)(actions, folder);
}

TEAMTUNE_REPLACE(int, posix_spawn_file_actions_destroy, (Actions * actions)) {
  if (actions == moving_actions) note_move(nullptr, -1);
  return TEAMTUNE_NEXT(posix_spawn_file_actions_destroy)(actions);
}

TEAMTUNE_REPLACE(int, system, (const char* command)) {
  restore_own_environment();
  return TEAMTUNE_NEXT(system)(command);
}

TEAMTUNE_REPLACE(std::FILE*, popen, (const char* command, const char* mode)) {
  restore_own_environment();
  return TEAMTUNE_NEXT(popen)(command, mode);
}
