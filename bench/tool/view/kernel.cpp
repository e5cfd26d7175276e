#include "kernel.hpp"

#include <sys/stat.h>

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
#endif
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
