#include "runtime/site/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <teamtune/errors.hpp>

#include "runtime/measure/folder_files.hpp"

namespace teamtune {

FolderLock::FolderLock(const std::filesystem::path& folder)
    : path_(lock_file(folder)), file_(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (file_.get() < 0) throw RunError(fmt::format("cannot write {}: {}", path_.string(), system_error_text()));
}

// A lock of the process, and not of the open file, which a forked child would share.
void FolderLock::set(short type) const {
  flock whole{};
  whole.l_type = type;
  while (::fcntl(file_.get(), F_SETLKW, &whole) != 0) {
    if (errno == EINTR) continue;
    throw RunError(fmt::format("cannot lock {}: {}; choose an --out on a file system with locks", path_.string(),
                               system_error_text()));
  }
}

void FolderLock::lock() const { set(F_WRLCK); }

void FolderLock::unlock() const { set(F_UNLCK); }

void FolderLock::wait_until_free() const {
  set(F_RDLCK);
  unlock();
}

}  // namespace teamtune
