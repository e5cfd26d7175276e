#include "kernel.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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

}  // namespace teamtune::view

using namespace teamtune::view;

// Programs that are built for an old C library make the newer calls by number.
TEAMTUNE_REPLACE(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  const auto text = [](long address) { return reinterpret_cast<const char*>(address); };
  switch (rules().is_active ? number : -1) {
#ifdef SYS_open
    case SYS_open:
      return finish(open_at(AT_FDCWD, text(a), b, c));
    case SYS_creat:
      return ::creat(text(a), b);
    case SYS_unlink:
      return ::unlink(text(a));
    case SYS_rmdir:
      return ::rmdir(text(a));
    case SYS_mkdir:
      return ::mkdir(text(a), b);
    case SYS_rename:
      return finish(rename_at(AT_FDCWD, text(a), AT_FDCWD, text(b), 0));
    case SYS_link:
      return ::link(text(a), text(b));
    case SYS_symlink:
      return ::symlink(text(a), text(b));
    case SYS_chmod:
      return ::chmod(text(a), b);
#endif
#ifdef SYS_renameat
    case SYS_renameat:
      return finish(rename_at(a, text(b), c, text(d), 0));
#endif
    case SYS_unlinkat:
      return ::unlinkat(a, text(b), c);
    case SYS_mkdirat:
      return ::mkdirat(a, text(b), c);
    case SYS_linkat:
      return ::linkat(a, text(b), c, text(d), e);
    case SYS_symlinkat:
      return ::symlinkat(text(a), b, text(c));
    case SYS_truncate:
      return ::truncate(text(a), b);
    case SYS_fchmodat:
      return ::fchmodat(a, text(b), c, 0);
    case SYS_openat:
      return finish(open_at(a, text(b), c, d));
    case SYS_renameat2:
      return finish(rename_at(a, text(b), c, text(d), e));
    case SYS_statx:
      return finish(extended_status_at(a, text(b), c, d, reinterpret_cast<struct statx*>(e)));
#ifdef SYS_openat2
    // Its callers have another way, for older kernels.
    case SYS_openat2:
      return finish(-ENOSYS);
#endif
    default:
      return finish(system_call(number, a, b, c, d, e, f));
  }
  // NOLINTEND(performance-no-int-to-ptr)
}
