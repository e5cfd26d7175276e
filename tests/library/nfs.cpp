// Preloaded to make NFS_FOLDER behave as NFS does when an open file is removed: it stays, under a name that cannot be
// removed. Here it stays for good, so that a test can see it.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

// One of this process's names for the file; empty when it is not open.
std::filesystem::path opened_as(const struct stat& file) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    struct stat open{};
    if (::stat(entry.path().c_str(), &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino)
      return std::filesystem::read_symlink(entry);
  }
  return {};
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" int unlinkat(int folder, const char* name, int flags) noexcept {
  if (std::filesystem::path(name).filename().string().starts_with(".nfs")) {
    errno = EBUSY;
    return -1;
  }
  if (struct stat file{}; ::fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(file.st_mode)) {
    if (const auto path = opened_as(file); !path.empty() && path.string().starts_with(std::getenv("NFS_FOLDER")))
      return ::rename(path.c_str(), (path.parent_path() / (".nfs" + path.filename().string())).c_str());
  }
  return static_cast<int>(::syscall(SYS_unlinkat, folder, name, flags));
}

extern "C" int unlink(const char* name) noexcept { return unlinkat(AT_FDCWD, name, 0); }

extern "C" int remove(const char* name) noexcept {
  return unlinkat(AT_FDCWD, name,
                  std::filesystem::is_directory(std::filesystem::symlink_status(name)) ? AT_REMOVEDIR : 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
