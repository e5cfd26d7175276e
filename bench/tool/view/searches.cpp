// The C library's own searches of folders, which do not go through the functions that we replace.

#include <ftw.h>
#include <glob.h>
#include <unistd.h>

#include <cstdlib>

#include "calls.hpp"
#include "entries.hpp"

namespace teamtune::view {
namespace {

using Filter = int (*)(const dirent*);
using Order = int (*)(const dirent**, const dirent**);

bool append_copy(dirent**& list, int count, const dirent& entry) {
  // Doubles at each power of two.
  if ((count & (count - 1)) == 0) {
    void* larger = std::realloc(static_cast<void*>(list), sizeof(void*) * 2 * (count + 1));
    if (larger == nullptr) return false;
    list = static_cast<dirent**>(larger);
  }
  list[count] = static_cast<dirent*>(std::malloc(entry.d_reclen));
  if (list[count] != nullptr) std::memcpy(list[count], &entry, entry.d_reclen);
  return list[count] != nullptr;
}

// What nftw does. `Report` is called as its callback is.
template <class Report>
class TreeWalk {
 public:
  TreeWalk(int flags, const Report& report) : flags_(flags), report_(report) {}

  int from(const char* root) {
    path_.assign({root});
    while (path_.size() > 1 && path_.view().ends_with('/')) path_.resize(path_.size() - 1);
    struct stat status{};
    if (const long error = status_at(start_.get(), root, &status, AT_SYMLINK_NOFOLLOW); error != 0)
      return finish(error);
    const int result = visit(nullptr, 0);
    if (has(FTW_CHDIR)) kernel(SYS_fchdir, start_.get());
    return has(FTW_ACTIONRETVAL) && (result == FTW_SKIP_SUBTREE || result == FTW_SKIP_SIBLINGS) ? 0 : result;
  }

 private:
  struct Above {
    const Above* parent;
    const struct stat& status;
  };

  bool has(int flag) const { return (flags_ & flag) != 0; }

  int tell(const struct stat& status, int kind, int level) {
    FTW where{.base = static_cast<int>(path_.view().rfind('/') + 1), .level = level};
    if (has(FTW_CHDIR)) {
      const Place parent(start_.get(), Path({{path_.data(), static_cast<std::size_t>(where.base)}, "."}).c_str(),
                         Links::follow);
      kernel(SYS_chdir, parent.real.c_str());
    }
    return report_(path_.c_str(), &status, kind, &where);
  }

  int visit(const Above* above, int level) {
    struct stat status{};
    if (status_at(start_.get(), path_.c_str(), &status, has(FTW_PHYS) ? AT_SYMLINK_NOFOLLOW : 0) != 0) {
      const bool is_link = status_at(start_.get(), path_.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
      return tell(status, is_link ? FTW_SLN : FTW_NS, level);
    }
    if (!S_ISDIR(status.st_mode)) return tell(status, S_ISLNK(status.st_mode) ? FTW_SL : FTW_F, level);
    if (has(FTW_MOUNT) && above != nullptr && above->status.st_dev != status.st_dev) return 0;
    for (const Above* folder = above; folder != nullptr; folder = folder->parent) {
      if (folder->status.st_ino == status.st_ino && folder->status.st_dev == status.st_dev) return 0;
    }
    DIR* stream = open_stream(start_.get(), path_.c_str());
    if (stream == nullptr) return tell(status, FTW_DNR, level);
    int result = has(FTW_DEPTH) ? 0 : tell(status, FTW_D, level);
    if (result == 0) result = visit_entries(stream, {above, status}, level + 1);
    ::closedir(stream);
    return result == 0 && has(FTW_DEPTH) ? tell(status, FTW_DP, level) : result;
  }

  int visit_entries(DIR* stream, const Above& above, int level) {
    const std::size_t size = path_.size();
    while (const dirent* entry = ::readdir(stream)) {
      if (is_dots(entry->d_name)) continue;
      if (path_.view() != "/") path_.append("/");
      path_.append(entry->d_name);
      const int result = visit(&above, level);
      path_.resize(size);
      if (has(FTW_ACTIONRETVAL) && result == FTW_SKIP_SIBLINGS) break;
      if (result != 0 && (!has(FTW_ACTIONRETVAL) || result != FTW_SKIP_SUBTREE)) return result;
    }
    return 0;
  }

  int flags_;
  const Report& report_;
  OpenFile start_{".", O_PATH};
  Path path_;
};

}  // namespace
}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, scandirat, (int parent, const char* path, dirent*** result, Filter filter, Order order)) {
  DIR* stream = open_stream(parent, path);
  if (stream == nullptr) return -1;
  dirent** list = nullptr;
  int count = 0;
  bool has_memory = true;
  for (const dirent* entry = nullptr; has_memory && (entry = ::readdir(stream)) != nullptr;) {
    if (filter != nullptr && filter(entry) == 0) continue;
    has_memory = append_copy(list, count, *entry);
    count += has_memory ? 1 : 0;
  }
  ::closedir(stream);
  if (order != nullptr)
    std::sort(list, list + count, [&](const dirent* a, const dirent* b) { return order(&a, &b) < 0; });
  *result = list;
  return has_memory ? count : finish(-ENOMEM);
}
TEAMTUNE_REPLACE(int, scandir, (const char* path, dirent*** result, Filter filter, Order order)) {
  return teamtune_scandirat(AT_FDCWD, path, result, filter, order);
}
TEAMTUNE_ALIAS(scandirat64, scandirat);
TEAMTUNE_ALIAS(scandir64, scandir);

TEAMTUNE_REPLACE(int, glob, (const char* pattern, int flags, int (*on_error)(const char*, int), glob_t* found)) {
  if ((flags & GLOB_ALTDIRFUNC) != 0) return TEAMTUNE_NEXT(glob)(pattern, flags, on_error, found);
  found->gl_opendir = [](const char* path) -> void* { return ::opendir(path); };
  found->gl_readdir = [](void* stream) { return ::readdir(static_cast<DIR*>(stream)); };
  found->gl_closedir = [](void* stream) { ::closedir(static_cast<DIR*>(stream)); };
  found->gl_stat = [](const char* path, struct stat* status) -> int {
    return finish(status_at(AT_FDCWD, path, status, 0));
  };
  found->gl_lstat = [](const char* path, struct stat* status) -> int {
    return finish(status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW));
  };
  const int result = TEAMTUNE_NEXT(glob)(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);
  found->gl_flags &= ~GLOB_ALTDIRFUNC;
  return result;
}
TEAMTUNE_ALIAS(glob64, glob);

TEAMTUNE_REPLACE(int, nftw,
                 (const char* root, int (*report)(const char*, const struct stat*, int, FTW*), int, int flags)) {
  return TreeWalk(flags, report).from(root);
}
TEAMTUNE_REPLACE(int, ftw, (const char* root, int (*report)(const char*, const struct stat*, int), int)) {
  const auto tell = [&](const char* path, const struct stat* status, int kind, FTW*) {
    return report(path, status, kind == FTW_SLN ? FTW_NS : kind);
  };
  return TreeWalk(0, tell).from(root);
}
TEAMTUNE_ALIAS(nftw64, nftw);
TEAMTUNE_ALIAS(ftw64, ftw);
