#include <unistd.h>

#include <cstdio>

#include "calls.hpp"
#include "changes.hpp"
#include "entries.hpp"

namespace teamtune::view {
namespace {

// An original cannot move, so the run gets a copy of all of it to move instead.
long copy_all(Place& place) {
  if (place.layer != Layer::original || !place.is_folder()) return copy_up(place);
  place.use_written();
  place.real.push(".");
  long error = make_parents(place.real);
  place.real.pop();
  if (error == 0) {
    error = for_each_entry(place, [&](const dirent64& entry) -> long {
      if (is_dots(entry.d_name)) return 0;
      Place inner(place, entry.d_name);
      return inner.layer == Layer::shared ? -EBUSY : copy_all(inner);
    });
  }
  return error != 0 ? error : kernel(SYS_fchmodat, AT_FDCWD, place.real.c_str(), place.status.st_mode & ALLPERMS);
}

long check_rename(const Place& source, const Place& target, unsigned flags) {
  const bool has_target = target.status.st_mode != 0;
  if (source.ends_with_dots || target.ends_with_dots) return -EBUSY;
  if (source.status.st_mode == 0) return -ENOENT;
  if (has_target && (flags & RENAME_NOREPLACE) != 0) return -EEXIST;
  // No program counts on every file system to swap two names.
  if ((flags & ~RENAME_NOREPLACE) != 0) return -EINVAL;
  if (target.ends_with_slash && !source.is_folder()) return -ENOTDIR;
  if (source.path.view() == target.path.view()) return 0;
  if (is_within(target.path.view(), source.path.view())) return -EINVAL;
  if (is_within(source.path.view(), target.path.view())) return -ENOTEMPTY;
  if (has_target && source.is_folder() != target.is_folder()) return source.is_folder() ? -ENOTDIR : -EISDIR;
  if (target.is_folder() && target.layer != Layer::shared) {
    if (const long error = require_empty(target); error != 0) return error;
  }
  return check_parent(source);
}

long rename_real(const Place& source, const Place& target, unsigned flags) {
  return kernel(SYS_renameat2, AT_FDCWD, source.real.c_str(), AT_FDCWD, target.real.c_str(), flags);
}

long move(const Place& source, const Place& target, unsigned flags) {
  long error = rename_real(source, target, flags);
  if (error != -EXDEV || !S_ISREG(source.status.st_mode)) return error;
  // The two paths may be on one file system, though their places in the run's folders are not.
  kernel(SYS_unlinkat, AT_FDCWD, target.real.c_str(), 0);
  error = copy_file(source.real.c_str(), source.status, target.real, true);
  return error != 0 ? error : kernel(SYS_unlinkat, AT_FDCWD, source.real.c_str(), 0);
}

// Whoever renames a folder that they are in goes with it.
void follow_with_working_directory(const Place& source, const Place& target) {
  Path here;
  if (path_of(AT_FDCWD, here) == 0 && is_within(here.view(), source.path.view()))
    kernel(SYS_chdir, Path({target.real.view(), here.c_str() + source.path.size()}).c_str());
}

}  // namespace

long rename_at(int old_folder, const char* old_path, int new_folder, const char* new_path, unsigned flags) {
  Place source(old_folder, old_path, Links::never_follow);
  Place target(new_folder, new_path, Links::never_follow);
  if (source.error != 0 || target.error != 0) return source.error != 0 ? source.error : target.error;
  if (source.layer == Layer::shared && target.layer == Layer::shared) return rename_real(source, target, flags);
  long error = check_rename(source, target, flags);
  if (error != 0 || (source.status.st_ino == target.status.st_ino && source.status.st_dev == target.status.st_dev))
    return error;
  const bool uncovers_original = source.layer != Layer::shared && source.covers_original();
  error = make_room(target);
  if (error == 0) error = copy_all(source);
  if (error == 0 && uncovers_original) error = hide_original(source);
  if (error == 0) error = move(source, target, flags);
  if (error == 0 && target.layer == Layer::original && target.is_folder()) error = hide_original(target);
  if (error == 0 && source.is_folder()) follow_with_working_directory(source, target);
  return error;
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_FORWARD(int, renameat2,
                 (int old_folder, const char* old_path, int new_folder, const char* new_path, unsigned flags),
                 rename_at(old_folder, old_path, new_folder, new_path, flags))
TEAMTUNE_FORWARD(int, renameat, (int old_folder, const char* old_path, int new_folder, const char* new_path),
                 rename_at(old_folder, old_path, new_folder, new_path, 0))
TEAMTUNE_FORWARD(int, rename, (const char* old_path, const char* new_path),
                 rename_at(AT_FDCWD, old_path, AT_FDCWD, new_path, 0))
