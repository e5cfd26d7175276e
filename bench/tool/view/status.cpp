// Questions about a file, which change nothing.

#include <sys/statvfs.h>
#include <unistd.h>

#include <tuple>

#include "calls.hpp"
#include "place.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

bool means_descriptor(const char* path, int flags) {
  return (flags & AT_EMPTY_PATH) != 0 && (path == nullptr || *path == '\0');
}

// Python and make take a folder with the same time to have the same entries.
bool has_changed(const Place& place) {
  return std::tie(place.changed.tv_sec, place.changed.tv_nsec) >
         std::tie(place.status.st_mtim.tv_sec, place.status.st_mtim.tv_nsec);
}

template <class Ask>
long ask_about(const char* path, Links links, const Ask& ask) {
  const Place place(AT_FDCWD, path, links);
  return place.found() != 0 ? finish(place.found()) : ask(place.real.c_str());
}

template <class... Arguments>
long ask_kernel(long number, const char* path, Links links, Arguments... arguments) {
  return ask_about(path, links, [&](const char* real) { return finish(kernel(number, real, arguments...)); });
}

}  // namespace

long status_at(int folder, const char* path, struct stat* status, int flags) {
  if (means_descriptor(path, flags)) return kernel(SYS_newfstatat, folder, path, status, flags);
  const Place place(folder, path, links_for(flags));
  if (place.found() != 0) return place.found();
  if (place.layer == Layer::shared) return kernel(SYS_newfstatat, AT_FDCWD, place.real.c_str(), status, flags);
  *status = place.status;
  if (has_changed(place)) status->st_mtim = place.changed;
  return 0;
}

long extended_status_at(int folder, const char* path, int flags, unsigned mask, struct statx* status) {
  if (path == nullptr || means_descriptor(path, flags)) return kernel(SYS_statx, folder, path, flags, mask, status);
  const Place place(folder, path, links_for(flags));
  if (place.found() != 0) return place.found();
  const long error = kernel(SYS_statx, AT_FDCWD, place.real.c_str(), flags, mask, status);
  if (error == 0 && has_changed(place)) {
    status->stx_mtime.tv_sec = place.changed.tv_sec;
    status->stx_mtime.tv_nsec = place.changed.tv_nsec;
  }
  return error;
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, fstatat, (int folder, const char* path, struct stat* status, int flags)) {
  return finish(status_at(folder, path, status, flags));
}
TEAMTUNE_REPLACE(int, stat, (const char* path, struct stat* status)) {
  return teamtune_fstatat(AT_FDCWD, path, status, 0);
}
TEAMTUNE_REPLACE(int, lstat, (const char* path, struct stat* status)) {
  return teamtune_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
// What programs call that were built with a C library before 2.33.
TEAMTUNE_REPLACE(int, __fxstatat, (int, int folder, const char* path, struct stat* status, int flags)) {
  return teamtune_fstatat(folder, path, status, flags);
}
TEAMTUNE_REPLACE(int, __xstat, (int, const char* path, struct stat* status)) { return teamtune_stat(path, status); }
TEAMTUNE_REPLACE(int, __lxstat, (int, const char* path, struct stat* status)) { return teamtune_lstat(path, status); }
TEAMTUNE_ALIAS(fstatat64, fstatat);
TEAMTUNE_ALIAS(stat64, stat);
TEAMTUNE_ALIAS(lstat64, lstat);
TEAMTUNE_ALIAS(__fxstatat64, __fxstatat);
TEAMTUNE_ALIAS(__xstat64, __xstat);
TEAMTUNE_ALIAS(__lxstat64, __lxstat);

TEAMTUNE_REPLACE(int, statx, (int folder, const char* path, int flags, unsigned mask, struct statx* status)) {
  return finish(extended_status_at(folder, path, flags, mask, status));
}

TEAMTUNE_REPLACE(int, faccessat, (int folder, const char* path, int mode, int flags)) {
  if (means_descriptor(path, flags)) return TEAMTUNE_NEXT(faccessat)(folder, path, mode, flags);
  const Place place(folder, path, links_for(flags));
  if (place.found() != 0) return finish(place.found());
  if (flags == 0) return finish(kernel(SYS_faccessat, AT_FDCWD, place.real.c_str(), mode));
  return TEAMTUNE_NEXT(faccessat)(AT_FDCWD, place.real.c_str(), mode, flags);
}
TEAMTUNE_REPLACE(int, access, (const char* path, int mode)) { return teamtune_faccessat(AT_FDCWD, path, mode, 0); }
TEAMTUNE_REPLACE(int, euidaccess, (const char* path, int mode)) {
  return teamtune_faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}
TEAMTUNE_ALIAS(eaccess, euidaccess);

TEAMTUNE_REPLACE(ssize_t, readlinkat, (int folder, const char* path, char* buffer, std::size_t size)) {
  if (path != nullptr && *path == '\0') return finish(kernel(SYS_readlinkat, folder, path, buffer, size));
  const Place place(folder, path, Links::keep);
  if (place.found() != 0) return finish(place.found());
  Path target;
  const long count = kernel(SYS_readlinkat, AT_FDCWD, place.real.c_str(), target.data(), Path::capacity);
  if (count < 0) return finish(count);
  target.resize(count);
  // For the links in /proc.
  to_view(target);
  return std::copy_n(target.data(), std::min(size, target.size()), buffer) - buffer;
}
TEAMTUNE_REPLACE(ssize_t, readlink, (const char* path, char* buffer, std::size_t size)) {
  return teamtune_readlinkat(AT_FDCWD, path, buffer, size);
}
TEAMTUNE_ALIAS(__readlinkat_chk, readlinkat);
TEAMTUNE_ALIAS(__readlink_chk, readlink);

TEAMTUNE_REPLACE(int, statfs, (const char* path, void* status)) {
  return ask_kernel(SYS_statfs, path, Links::follow, status);
}
TEAMTUNE_REPLACE(int, statvfs, (const char* path, struct statvfs* status)) {
  return ask_about(path, Links::follow, [&](const char* real) { return TEAMTUNE_NEXT(statvfs)(real, status); });
}
TEAMTUNE_ALIAS(statfs64, statfs);
TEAMTUNE_ALIAS(statvfs64, statvfs);

TEAMTUNE_REPLACE(long, pathconf, (const char* path, int name)) {
  return ask_about(path, Links::follow, [&](const char* real) { return TEAMTUNE_NEXT(pathconf)(real, name); });
}
TEAMTUNE_REPLACE(key_t, ftok, (const char* path, int project)) {
  return ask_about(path, Links::follow, [&](const char* real) { return TEAMTUNE_NEXT(ftok)(real, project); });
}
TEAMTUNE_REPLACE(int, inotify_add_watch, (int watcher, const char* path, std::uint32_t events)) {
  return ask_about(path, Links::follow,
                   [&](const char* real) { return finish(kernel(SYS_inotify_add_watch, watcher, real, events)); });
}

TEAMTUNE_REPLACE(ssize_t, getxattr, (const char* path, const char* name, void* value, std::size_t size)) {
  return ask_kernel(SYS_getxattr, path, Links::follow, name, value, size);
}
TEAMTUNE_REPLACE(ssize_t, lgetxattr, (const char* path, const char* name, void* value, std::size_t size)) {
  return ask_kernel(SYS_lgetxattr, path, Links::keep, name, value, size);
}
TEAMTUNE_REPLACE(ssize_t, listxattr, (const char* path, char* names, std::size_t size)) {
  return ask_kernel(SYS_listxattr, path, Links::follow, names, size);
}
TEAMTUNE_REPLACE(ssize_t, llistxattr, (const char* path, char* names, std::size_t size)) {
  return ask_kernel(SYS_llistxattr, path, Links::keep, names, size);
}
