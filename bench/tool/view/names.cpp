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

TEAMTUNE_FORWARD(mkdirat, make_folder_at(a, b, c))
TEAMTUNE_FORWARD(mkdir, make_folder_at(AT_FDCWD, a, b))

TEAMTUNE_FORWARD(mknodat, make_node_at(a, b, c, d))
TEAMTUNE_FORWARD(mknod, make_node_at(AT_FDCWD, a, b, c))
TEAMTUNE_FORWARD(__xmknodat, make_node_at(b, c, d, *static_cast<const dev_t*>(e)))
TEAMTUNE_FORWARD(__xmknod, make_node_at(AT_FDCWD, b, c, *static_cast<const dev_t*>(d)))
TEAMTUNE_FORWARD(mkfifoat, make_node_at(a, b, c | S_IFIFO, 0))
TEAMTUNE_FORWARD(mkfifo, make_node_at(AT_FDCWD, a, b | S_IFIFO, 0))

TEAMTUNE_FORWARD(symlinkat, make_symlink_at(a, b, c))
TEAMTUNE_FORWARD(symlink, make_symlink_at(a, AT_FDCWD, b))
TEAMTUNE_FORWARD(linkat, link_at(a, b, c, d, e))
TEAMTUNE_FORWARD(link, link_at(AT_FDCWD, a, AT_FDCWD, b, 0))

TEAMTUNE_FORWARD(unlinkat, remove_at(a, b, c))
TEAMTUNE_FORWARD(unlink, remove_at(AT_FDCWD, a, 0))
TEAMTUNE_FORWARD(rmdir, remove_at(AT_FDCWD, a, AT_REMOVEDIR))
TEAMTUNE_FORWARD(remove, remove_any(a))
TEAMTUNE_FORWARD(shm_unlink, remove_at(AT_FDCWD, Path({"/dev/shm/", static_cast<const char*>(a)}).c_str(), 0))
