// Making and removing names.

#include "calls.hpp"
#include "changes.hpp"
#include "entries.hpp"

namespace teamtune::view {
namespace {

template <class Create>
long create_at(int folder, const char* path, bool is_folder, const Create& create) {
  Place place(folder, path, Links::never_follow);
  if (place.layer == Layer::original || place.layer == Layer::written) {
    if (place.error == 0 || (place.ends_with_slash && place.error == -ENOTDIR)) return -EEXIST;
  }
  if (place.error == 0 && place.ends_with_slash && !is_folder) return -ENOENT;
  const long error = make_room(place);
  return error != 0 ? error : create(place.real.c_str());
}

long remove_any(const char* path) {
  const long error = remove_at(AT_FDCWD, path, 0);
  return error == -EISDIR ? remove_at(AT_FDCWD, path, AT_REMOVEDIR) : error;
}

long make_node_at(int folder, const char* path, mode_t mode, dev_t device) {
  return create_at(folder, path, false,
                   [&](const char* real) { return kernel(SYS_mknodat, AT_FDCWD, real, mode, device); });
}

}  // namespace

long make_folder_at(int folder, const char* path, mode_t mode) {
  return create_at(folder, path, true, [&](const char* real) { return kernel(SYS_mkdirat, AT_FDCWD, real, mode); });
}

long make_symlink_at(const char* target, int folder, const char* path) {
  return create_at(folder, path, false,
                   [&](const char* real) { return kernel(SYS_symlinkat, target, AT_FDCWD, real); });
}

long link_at(int old_folder, const char* old_path, int new_folder, const char* new_path, int flags) {
  if ((flags & AT_EMPTY_PATH) != 0 && *old_path == '\0')
    return link_at(AT_FDCWD, DescriptorLink(old_folder).c_str(), new_folder, new_path, AT_SYMLINK_FOLLOW);
  Place source(old_folder, old_path, (flags & AT_SYMLINK_FOLLOW) != 0 ? Links::follow_to_change : Links::keep);
  if (source.found() != 0) return source.found();
  return create_at(new_folder, new_path, false, [&](const char* real) -> long {
    if (source.is_folder()) return -EPERM;
    // A link to the original would be a way to write to it.
    const long error = copy_up(source);
    return error != 0 ? error : kernel(SYS_linkat, AT_FDCWD, source.real.c_str(), AT_FDCWD, real, flags);
  });
}

long remove_at(int folder, const char* path, int flags) {
  Place place(folder, path, Links::never_follow);
  if (place.found() != 0) return place.found();
  if (place.layer == Layer::shared) {
    if (place.ends_with_dots) place.real.push(".");
    return kernel(SYS_unlinkat, AT_FDCWD, place.real.c_str(), flags);
  }
  const bool wants_folder = (flags & AT_REMOVEDIR) != 0;
  if (wants_folder != place.is_folder()) return wants_folder ? -ENOTDIR : -EISDIR;
  if (place.ends_with_dots) return -EINVAL;
  long error = check_parent(place);
  if (error == 0 && wants_folder) error = require_empty(place);
  if (error == 0 && place.covers_original()) error = hide_original(place);
  if (error != 0) return error;
  place.use_written();
  error = kernel(SYS_unlinkat, AT_FDCWD, place.real.c_str(), flags);
  return place.layer == Layer::original ? 0 : error;
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_FORWARD(int, mkdirat, (int folder, const char* path, mode_t mode), make_folder_at(folder, path, mode))
TEAMTUNE_FORWARD(int, mkdir, (const char* path, mode_t mode), make_folder_at(AT_FDCWD, path, mode))

TEAMTUNE_FORWARD(int, mknodat, (int folder, const char* path, mode_t mode, dev_t device),
                 make_node_at(folder, path, mode, device))
TEAMTUNE_FORWARD(int, mknod, (const char* path, mode_t mode, dev_t device), make_node_at(AT_FDCWD, path, mode, device))
TEAMTUNE_FORWARD(int, __xmknodat, (int, int folder, const char* path, mode_t mode, const dev_t* device),
                 make_node_at(folder, path, mode, *device))
TEAMTUNE_FORWARD(int, __xmknod, (int, const char* path, mode_t mode, const dev_t* device),
                 make_node_at(AT_FDCWD, path, mode, *device))
TEAMTUNE_FORWARD(int, mkfifoat, (int folder, const char* path, mode_t mode),
                 make_node_at(folder, path, mode | S_IFIFO, 0))
TEAMTUNE_FORWARD(int, mkfifo, (const char* path, mode_t mode), make_node_at(AT_FDCWD, path, mode | S_IFIFO, 0))

TEAMTUNE_FORWARD(int, symlinkat, (const char* target, int folder, const char* path),
                 make_symlink_at(target, folder, path))
TEAMTUNE_FORWARD(int, symlink, (const char* target, const char* path), make_symlink_at(target, AT_FDCWD, path))
TEAMTUNE_FORWARD(int, linkat, (int old_folder, const char* old_path, int new_folder, const char* new_path, int flags),
                 link_at(old_folder, old_path, new_folder, new_path, flags))
TEAMTUNE_FORWARD(int, link, (const char* old_path, const char* new_path),
                 link_at(AT_FDCWD, old_path, AT_FDCWD, new_path, 0))

TEAMTUNE_FORWARD(int, unlinkat, (int folder, const char* path, int flags), remove_at(folder, path, flags))
TEAMTUNE_FORWARD(int, unlink, (const char* path), remove_at(AT_FDCWD, path, 0))
TEAMTUNE_FORWARD(int, rmdir, (const char* path), remove_at(AT_FDCWD, path, AT_REMOVEDIR))
TEAMTUNE_FORWARD(int, remove, (const char* path), remove_any(path))
TEAMTUNE_FORWARD(int, shm_unlink, (const char* name), remove_at(AT_FDCWD, Path({"/dev/shm/", name}).c_str(), 0))
