#include "changes.hpp"

#include <linux/fs.h>
#include <unistd.h>

#include "entries.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

long copy_range(int from, int to, long start, long end) {
  if (const long error = kernel(SYS_lseek, to, start, SEEK_SET); error < 0) return error;
  while (start < end) {
    // The first lets a file server make the copy, and works only within one file system.
    long count = kernel(SYS_copy_file_range, from, &start, to, 0, end - start, 0);
    if (count <= 0) count = kernel(SYS_sendfile, to, from, &start, end - start);
    if (count <= 0 && count != -EINTR) return count;
  }
  return 0;
}

long copy_content(const char* source, int to, long size) {
  const OpenFile from(source, O_RDONLY);
  if (from.error() != 0) return from.error();
  if (kernel(SYS_ioctl, to, FICLONE, from.get()) == 0) return 0;
  // Holes stay holes.
  for (long end = 0; end < size;) {
    const long data = kernel(SYS_lseek, from.get(), end, SEEK_DATA);
    if (data == -ENXIO) break;
    const long start = std::max(data, end);
    const long hole = kernel(SYS_lseek, from.get(), start, SEEK_HOLE);
    end = hole > start ? hole : size;
    if (const long error = copy_range(from.get(), to, start, end); error != 0) return error;
  }
  return kernel(SYS_ftruncate, to, size);
}

long write_draft(const char* source, const struct stat& status, const Path& draft, bool with_content) {
  const OpenFile file(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (file.error() != 0) return file.error();
  if (with_content) {
    if (const long error = copy_content(source, file.get(), status.st_size); error != 0) return error;
    const std::array<timespec, 2> times{status.st_atim, status.st_mtim};
    kernel(SYS_utimensat, file.get(), 0, times.data(), 0);
  }
  kernel(SYS_fchown, file.get(), status.st_uid, status.st_gid);
  return kernel(SYS_fchmod, file.get(), status.st_mode & ALLPERMS);
}

long point_at_written(Place& place) {
  const std::string_view name = base_name(place.path.view());
  if (name.ends_with(".so") || name.find(".so.") != std::string_view::npos) leave_note(library_note, "");
  place.use_written();
  return make_parents(place.real);
}

Links links_for_open(int flags) {
  if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return Links::never_follow;
  if ((flags & O_NOFOLLOW) != 0) return Links::keep;
  return (flags & (O_ACCMODE | O_TRUNC)) != 0 ? Links::follow_to_change : Links::follow;
}

long prepare_to_open(Place& place, int flags) {
  if (place.error != 0 || place.layer == Layer::shared) return place.error;
  if ((flags & O_PATH) != 0) return place.found();
  if ((flags & O_CREAT) != 0 && place.ends_with_slash) return -EISDIR;
  if (place.layer == Layer::missing) return (flags & O_CREAT) != 0 ? make_room(place) : -ENOENT;
  if (place.layer == Layer::written) return 0;
  if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return -EEXIST;
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if ((flags & (O_ACCMODE | O_TRUNC)) == 0 || !(is_unnamed ? place.is_folder() : S_ISREG(place.status.st_mode)))
    return 0;
  if (!is_unnamed && (flags & O_DIRECTORY) != 0) return -ENOTDIR;
  if (const long error = kernel(SYS_faccessat, AT_FDCWD, place.real.c_str(), W_OK); error != 0) return error;
  if (!is_unnamed) return copy_up(place, (flags & O_TRUNC) == 0);
  place.use_written();
  place.real.push(".");
  return make_parents(place.real);
}

}  // namespace

long check_parent(const Place& place) {
  if (place.is_hidden && place.layer == Layer::written) return 0;
  Path parent({place.path.view()});
  parent.pop();
  const long error = kernel(SYS_faccessat, AT_FDCWD, parent.c_str(), W_OK | X_OK);
  if (error != -EACCES && error != -EROFS) return 0;
  // A folder of the run's own may have taken its place, and there the kernel decides.
  return Place(AT_FDCWD, parent.c_str(), Links::keep).layer == Layer::original ? error : 0;
}

long make_parents(Path& path) {
  const std::size_t size = path.size();
  const std::size_t slash = path.view().rfind('/');
  if (slash == 0) return 0;
  path.resize(slash);
  long error = kernel(SYS_mkdirat, AT_FDCWD, path.c_str(), 0700);
  if (error == -ENOENT) {
    error = make_parents(path);
    if (error == 0) error = kernel(SYS_mkdirat, AT_FDCWD, path.c_str(), 0700);
  }
  path.data()[slash] = '/';
  path.resize(size);
  return error == -EEXIST ? 0 : error;
}

long make_room(Place& place) {
  if (place.error != 0 || place.layer == Layer::shared) return place.error;
  if (const long error = check_parent(place); error != 0) return error;
  return point_at_written(place);
}

long copy_file(const char* source, const struct stat& status, const Path& target, bool with_content) {
  // The copy appears whole or not at all, since other ranks may be opening the same file.
  Path draft({target.view()});
  draft.pop();
  draft.push(folder_prefix);
  timespec now{};
  kernel(SYS_clock_gettime, CLOCK_REALTIME, &now);
  draft.append_number((static_cast<unsigned long>(kernel(SYS_gettid)) << 32U) + now.tv_nsec);
  long error = write_draft(source, status, draft, with_content);
  if (error == 0) {
    error = kernel(SYS_linkat, AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), 0);
    // Not every file system has hard links.
    if (error != 0 && error != -EEXIST)
      error = kernel(SYS_renameat2, AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE);
  }
  kernel(SYS_unlinkat, AT_FDCWD, draft.c_str(), 0);
  return error == -EEXIST ? 0 : error;
}

long copy_up(Place& place, bool with_content) {
  if (place.layer != Layer::original) return place.found();
  long error = point_at_written(place);
  if (error != 0) return error;
  place.layer = Layer::written;
  if (S_ISREG(place.status.st_mode)) {
    // One rank copies while the others wait. Where there are no locks each makes a copy, and the first counts.
    const OpenFile locks(Path({folder_for(place.path.view()), "/locks"}).c_str(), O_RDWR | O_CREAT, 0600);
    struct flock lock{};
    lock.l_type = F_WRLCK;
    lock.l_start = static_cast<off_t>(hash_of(place.path.view()) >> 34U);
    lock.l_len = 1;
    kernel(SYS_fcntl, locks.get(), F_OFD_SETLKW, &lock);
    if (struct stat copy{}; status_of(place.real.c_str(), copy) != 0)
      error = copy_file(place.path.c_str(), place.status, place.real, with_content);
    lock.l_type = F_UNLCK;
    kernel(SYS_fcntl, locks.get(), F_OFD_SETLK, &lock);
  } else if (S_ISLNK(place.status.st_mode)) {
    Path target;
    read_link(place.path.c_str(), target);
    error = kernel(SYS_symlinkat, target.data(), AT_FDCWD, place.real.c_str());
  } else {
    error = kernel(SYS_mknodat, AT_FDCWD, place.real.c_str(), place.status.st_mode, place.status.st_rdev);
  }
  return error == -EEXIST ? 0 : error;
}

long hide_original(const Place& place) {
  Path mark;
  locate(removed_tree, place.path.view(), mark);
  if (const long error = make_parents(mark); error != 0) return error == -ENOTDIR ? 0 : error;
  if (place.is_folder()) {
    // One mark takes the place of those inside it.
    remove_tree(AT_FDCWD, mark.c_str());
  }
  return OpenFile(mark.c_str(), O_WRONLY | O_CREAT, 0600).error();
}

PlaceToOpen::PlaceToOpen(int folder, const char* name, int flags) : Place(folder, name, links_for_open(flags)) {
  error = prepare_to_open(*this, flags);
}

void leave_note(const char* name, std::string_view text) {
  Path note({rules().first_folder, name});
  make_parents(note);
  const OpenFile file(note.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  kernel(SYS_write, file.get(), text.data(), text.size());
}

}  // namespace teamtune::view
