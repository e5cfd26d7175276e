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

// `function` is the C library's, and takes the path first.
template <class Function, class Other>
long ask_library(Function* function, const char* path, Other other) {
  const Place place(AT_FDCWD, path, Links::follow);
  return place.found() != 0 ? finish(place.found()) : function(place.real.c_str(), other);
}

template <class... Arguments>
long ask_kernel(long number, const char* path, Links links, Arguments... arguments) {
  const Place place(AT_FDCWD, path, links);
  return place.found() != 0 ? place.found() : kernel(number, place.real.c_str(), arguments...);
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

TEAMTUNE_FORWARD(int, statx, (int folder, const char* path, int flags, unsigned mask, struct statx* status),
                 extended_status_at(folder, path, flags, mask, status))
TEAMTUNE_FORWARD_64(int, fstatat, (int folder, const char* path, struct stat* status, int flags),
                    status_at(folder, path, status, flags))
TEAMTUNE_FORWARD_64(int, stat, (const char* path, struct stat* status), status_at(AT_FDCWD, path, status, 0))
TEAMTUNE_FORWARD_64(int, lstat, (const char* path, struct stat* status),
                    status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW))
// What programs call that were built with a C library before 2.33.
TEAMTUNE_FORWARD_64(int, __fxstatat, (int, int folder, const char* path, struct stat* status, int flags),
                    status_at(folder, path, status, flags))
TEAMTUNE_FORWARD_64(int, __xstat, (int, const char* path, struct stat* status), status_at(AT_FDCWD, path, status, 0))
TEAMTUNE_FORWARD_64(int, __lxstat, (int, const char* path, struct stat* status),
                    status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW))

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
  if (const long error = read_link(place.real.c_str(), target); error != 0) return finish(error);
  // For the links in /proc.
  to_view(target);
  return std::copy_n(target.data(), std::min(size, target.size()), buffer) - buffer;
}
TEAMTUNE_REPLACE(ssize_t, readlink, (const char* path, char* buffer, std::size_t size)) {
  return teamtune_readlinkat(AT_FDCWD, path, buffer, size);
}
TEAMTUNE_ALIAS(__readlinkat_chk, readlinkat);
TEAMTUNE_ALIAS(__readlink_chk, readlink);

TEAMTUNE_REPLACE(int, statvfs, (const char* path, struct statvfs* status)) {
  return ask_library(TEAMTUNE_NEXT(statvfs), path, status);
}
TEAMTUNE_ALIAS(statvfs64, statvfs);
TEAMTUNE_REPLACE(long, pathconf, (const char* path, int name)) {
  return ask_library(TEAMTUNE_NEXT(pathconf), path, name);
}
TEAMTUNE_REPLACE(key_t, ftok, (const char* path, int project)) {
  return ask_library(TEAMTUNE_NEXT(ftok), path, project);
}

TEAMTUNE_REPLACE(int, inotify_add_watch, (int watcher, const char* path, std::uint32_t events)) {
  const Place place(AT_FDCWD, path, Links::follow);
  return finish(place.found() != 0 ? place.found()
                                   : kernel(SYS_inotify_add_watch, watcher, place.real.c_str(), events));
}

TEAMTUNE_FORWARD_64(int, statfs, (const char* path, void* status), ask_kernel(SYS_statfs, path, Links::follow, status))
TEAMTUNE_FORWARD(ssize_t, getxattr, (const char* path, const char* name, void* value, std::size_t size),
                 ask_kernel(SYS_getxattr, path, Links::follow, name, value, size))
TEAMTUNE_FORWARD(ssize_t, lgetxattr, (const char* path, const char* name, void* value, std::size_t size),
                 ask_kernel(SYS_lgetxattr, path, Links::keep, name, value, size))
TEAMTUNE_FORWARD(ssize_t, listxattr, (const char* path, char* names, std::size_t size),
                 ask_kernel(SYS_listxattr, path, Links::follow, names, size))
TEAMTUNE_FORWARD(ssize_t, llistxattr, (const char* path, char* names, std::size_t size),
                 ask_kernel(SYS_llistxattr, path, Links::keep, names, size))
