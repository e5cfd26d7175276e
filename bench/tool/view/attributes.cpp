// Changes of a file's mode, owner, times and extended attributes, which need no descriptor that can write.

#include <sys/time.h>
#include <utime.h>

#include "calls.hpp"
#include "changes.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// `change` gets the real path, and returns as the kernel does.
template <class Change>
long change_at(int folder, const char* path, int flags, const Change& change) {
  if ((flags & AT_EMPTY_PATH) != 0 && path != nullptr && *path == '\0')
    return change_at(AT_FDCWD, folder == AT_FDCWD ? "." : DescriptorLink(folder).c_str(), 0, change);
  Place place(folder, path, links_for(flags, Links::follow_to_change));
  // An original folder, pipe or socket has no copy to change.
  if (place.found() == 0 && place.layer == Layer::original && !S_ISREG(place.status.st_mode)) return 0;
  const long error = place.found() != 0 ? place.found() : copy_up(place);
  return error != 0 ? error : change(place.real.c_str());
}

bool is_original(int descriptor) {
  if (!rules().is_active || descriptor < 0) return false;
  const Place place(AT_FDCWD, DescriptorLink(descriptor).c_str(), Links::follow_to_change);
  // It may also be an original that has been rewritten or removed since it was opened.
  return place.layer != Layer::shared;
}

// A descriptor that leads to an original is swapped for its path.
template <class... Arguments>
long change_open(int descriptor, long by_descriptor, long by_path, Arguments... arguments) {
  if (!is_original(descriptor)) return kernel(by_descriptor, descriptor, arguments...);
  return change_at(descriptor, "", AT_EMPTY_PATH, [&](const char* real) {
    const bool takes_folder = by_path == SYS_fchmodat || by_path == SYS_fchownat;
    return takes_folder ? kernel(by_path, AT_FDCWD, real, arguments...) : kernel(by_path, real, arguments...);
  });
}

long set_times(int folder, const char* path, const timespec* times, int flags) {
  if (path == nullptr && !is_original(folder)) return kernel(SYS_utimensat, folder, path, times, flags);
  return change_at(folder, path != nullptr ? path : "", path != nullptr ? flags : AT_EMPTY_PATH, [&](const char* real) {
    return kernel(SYS_utimensat, AT_FDCWD, real, times, flags & AT_SYMLINK_NOFOLLOW);
  });
}

long set_coarse_times(int folder, const char* path, const timeval* times, int flags) {
  if (times == nullptr) return set_times(folder, path, nullptr, flags);
  const std::array<timespec, 2> fine{
      {{times[0].tv_sec, times[0].tv_usec * 1000}, {times[1].tv_sec, times[1].tv_usec * 1000}}};
  return set_times(folder, path, fine.data(), flags);
}

long set_whole_seconds(const char* path, const utimbuf* times) {
  if (times == nullptr) return set_times(AT_FDCWD, path, nullptr, 0);
  const std::array<timespec, 2> fine{{{times->actime, 0}, {times->modtime, 0}}};
  return set_times(AT_FDCWD, path, fine.data(), 0);
}

long change_owner(int folder, const char* path, uid_t user, gid_t group, int flags) {
  return change_at(folder, path, flags, [&](const char* real) {
    return kernel(SYS_fchownat, AT_FDCWD, real, user, group, flags & AT_SYMLINK_NOFOLLOW);
  });
}

template <class... Arguments>
long change_attribute(long number, const char* path, int flags, Arguments... arguments) {
  return change_at(AT_FDCWD, path, flags, [&](const char* real) { return kernel(number, real, arguments...); });
}

}  // namespace

long change_mode(int folder, const char* path, mode_t mode, int flags) {
  if ((flags & AT_SYMLINK_NOFOLLOW) != 0 && S_ISLNK(Place(folder, path, Links::keep).status.st_mode))
    return -EOPNOTSUPP;
  return change_at(folder, path, flags, [&](const char* real) { return kernel(SYS_fchmodat, AT_FDCWD, real, mode); });
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_FORWARD(int, fchmodat, (int folder, const char* path, mode_t mode, int flags),
                 change_mode(folder, path, mode, flags))
TEAMTUNE_FORWARD(int, chmod, (const char* path, mode_t mode), change_mode(AT_FDCWD, path, mode, 0))
TEAMTUNE_FORWARD(int, lchmod, (const char* path, mode_t mode), change_mode(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW))
TEAMTUNE_FORWARD(int, fchmod, (int file, mode_t mode), change_open(file, SYS_fchmod, SYS_fchmodat, mode))

TEAMTUNE_FORWARD(int, fchownat, (int folder, const char* path, uid_t user, gid_t group, int flags),
                 change_owner(folder, path, user, group, flags))
TEAMTUNE_FORWARD(int, chown, (const char* path, uid_t user, gid_t group), change_owner(AT_FDCWD, path, user, group, 0))
TEAMTUNE_FORWARD(int, lchown, (const char* path, uid_t user, gid_t group),
                 change_owner(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW))
TEAMTUNE_FORWARD(int, fchown, (int file, uid_t user, gid_t group),
                 change_open(file, SYS_fchown, SYS_fchownat, user, group))

TEAMTUNE_FORWARD(int, utimensat, (int folder, const char* path, const timespec* times, int flags),
                 set_times(folder, path, times, flags))
TEAMTUNE_FORWARD(int, futimens, (int file, const timespec* times), set_times(file, nullptr, times, 0))
TEAMTUNE_FORWARD(int, futimesat, (int folder, const char* path, const timeval* times),
                 set_coarse_times(folder, path, times, 0))
TEAMTUNE_FORWARD(int, futimes, (int file, const timeval* times), set_coarse_times(file, nullptr, times, 0))
TEAMTUNE_FORWARD(int, utimes, (const char* path, const timeval* times), set_coarse_times(AT_FDCWD, path, times, 0))
TEAMTUNE_FORWARD(int, lutimes, (const char* path, const timeval* times),
                 set_coarse_times(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW))
TEAMTUNE_FORWARD(int, utime, (const char* path, const utimbuf* times), set_whole_seconds(path, times))

TEAMTUNE_FORWARD(int, setxattr, (const char* path, const char* name, const void* value, std::size_t size, int flags),
                 change_attribute(SYS_setxattr, path, 0, name, value, size, flags))
TEAMTUNE_FORWARD(int, lsetxattr, (const char* path, const char* name, const void* value, std::size_t size, int flags),
                 change_attribute(SYS_lsetxattr, path, AT_SYMLINK_NOFOLLOW, name, value, size, flags))
TEAMTUNE_FORWARD(int, fsetxattr, (int file, const char* name, const void* value, std::size_t size, int flags),
                 change_open(file, SYS_fsetxattr, SYS_setxattr, name, value, size, flags))
TEAMTUNE_FORWARD(int, removexattr, (const char* path, const char* name),
                 change_attribute(SYS_removexattr, path, 0, name))
TEAMTUNE_FORWARD(int, lremovexattr, (const char* path, const char* name),
                 change_attribute(SYS_lremovexattr, path, AT_SYMLINK_NOFOLLOW, name))
TEAMTUNE_FORWARD(int, fremovexattr, (int file, const char* name),
                 change_open(file, SYS_fremovexattr, SYS_removexattr, name))
