#include "kernel.hpp"

#include <bit>

#include "calls.hpp"
#include "rules.hpp"

namespace teamtune::view {

long system_call(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
  __asm__ volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e), "r"(f)
                   : "rcx", "r8", "r9", "r10", "r11", "memory");
  return number;
#else
  static std::atomic<void*> next;
  if (next.load() == nullptr) next = ::dlsym(RTLD_NEXT, "syscall");
  const int earlier = errno;
  long result = reinterpret_cast<long (*)(long, ...)>(next.load())(number, a, b, c, d, e, f);
  if (result == -1) result = -errno;
  errno = earlier;
  return result;
#endif
}

// A number or an address, as the kernel takes either.
struct Argument {
  long word;

  operator long() const { return word; }
  template <class Target>
  operator Target*() const {
    return std::bit_cast<Target*>(word);
  }
};

// Programs that are built for an old C library make the newer calls by number.
static long call_in_view(long number, Argument a, Argument b, Argument c, Argument d, Argument e, Argument f) {
  switch (rules().is_active ? number : -1) {
#ifdef SYS_open
    case SYS_open:
      return open_at(AT_FDCWD, a, b, c);
    case SYS_creat:
      return open_at(AT_FDCWD, a, O_WRONLY | O_CREAT | O_TRUNC, b);
    case SYS_unlink:
      return remove_at(AT_FDCWD, a, 0);
    case SYS_rmdir:
      return remove_at(AT_FDCWD, a, AT_REMOVEDIR);
    case SYS_mkdir:
      return make_folder_at(AT_FDCWD, a, b);
    case SYS_rename:
      return rename_at(AT_FDCWD, a, AT_FDCWD, b, 0);
    case SYS_link:
      return link_at(AT_FDCWD, a, AT_FDCWD, b, 0);
    case SYS_symlink:
      return make_symlink_at(a, AT_FDCWD, b);
    case SYS_chmod:
      return change_mode(AT_FDCWD, a, b, 0);
#endif
#ifdef SYS_renameat
    case SYS_renameat:
      return rename_at(a, b, c, d, 0);
#endif
    case SYS_unlinkat:
      return remove_at(a, b, c);
    case SYS_mkdirat:
      return make_folder_at(a, b, c);
    case SYS_linkat:
      return link_at(a, b, c, d, e);
    case SYS_symlinkat:
      return make_symlink_at(a, b, c);
    case SYS_truncate:
      return truncate_file(a, b);
    case SYS_fchmodat:
      return change_mode(a, b, c, 0);
    case SYS_openat:
      return open_at(a, b, c, d);
    case SYS_renameat2:
      return rename_at(a, b, c, d, e);
    case SYS_statx:
      return extended_status_at(a, b, c, d, e);
#ifdef SYS_openat2
    // Its callers have another way, for older kernels.
    case SYS_openat2:
      return -ENOSYS;
#endif
    default:
      return system_call(number, a, b, c, d, e, f);
  }
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(long, syscall, (long number, Argument a, Argument b, Argument c, Argument d, Argument e, Argument f)) {
  return finish(call_in_view(number, a, b, c, d, e, f));
}
