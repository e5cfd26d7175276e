#pragma once

// The view's own way to the kernel. An allocator opens files as it starts, and a program does so in signal handlers and
// after vfork, so nothing on the way to a file allocates, takes a lock in memory, or calls the functions that we
// replace. As in the kernel, a negative result is an error's number.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <type_traits>

/// Defines a function of the C library. The label keeps it apart from the declaration in the system's headers, whose
/// exact form differs between versions.
#define TEAMTUNE_REPLACE(result, name, parameters)                                            \
  extern "C" [[gnu::visibility("default")]] result teamtune_##name parameters __asm__(#name); \
  extern "C" result teamtune_##name parameters
/// Another name for one that is defined above it.
#define TEAMTUNE_ALIAS(name, original)     \
  extern "C" [[gnu::visibility("default"), \
               gnu::alias(#original)]] decltype(teamtune_##original) teamtune_##name __asm__(#name)
/// Defines a function as one call in the view, which returns as the kernel does.
#define TEAMTUNE_FORWARD(result, name, parameters, call) \
  TEAMTUNE_REPLACE(result, name, parameters) { return finish(call); }
/// With its twin that ends in 64.
#define TEAMTUNE_FORWARD_64(result, name, parameters, call) \
  TEAMTUNE_FORWARD(result, name, parameters, call) TEAMTUNE_ALIAS(name##64, name);
/// The C library's own version of one that we replace.
#define TEAMTUNE_NEXT(name) teamtune::view::next_function<decltype(teamtune_##name), teamtune_##name>(#name)

namespace teamtune::view {

static_assert(sizeof(long) == 8, "on a 64-bit system, a function and its twin that ends in 64 are the same");

template <class Function, Function* replacement>
Function* next_function(const char* name) {
  static std::atomic<void*> known;
  if (known.load() == nullptr) known = ::dlsym(RTLD_NEXT, name);
  return reinterpret_cast<Function*>(known.load());
}

long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);

template <class Value>
long as_register(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

template <class... Arguments>
long kernel(long number, Arguments... arguments) {
  return system_call(number, as_register(arguments)...);
}

inline long status_of(const char* path, struct stat& status) {
  return kernel(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
}

/// As the C library reports a result.
inline long finish(long result) {
  if (result >= 0) return result;
  errno = static_cast<int>(-result);
  return -1;
}

/// The same for a function that returns a pointer.
inline std::nullptr_t fail(long error) {
  errno = static_cast<int>(-error);
  return nullptr;
}

/// A file that the view opens for itself.
class OpenFile {
 public:
  OpenFile(const char* path, int flags, mode_t mode = 0)
      : descriptor_(kernel(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, mode)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor_ >= 0) kernel(SYS_close, descriptor_);
  }

  int get() const { return static_cast<int>(descriptor_); }
  long error() const { return descriptor_ < 0 ? descriptor_ : 0; }

 private:
  long descriptor_;
};

}  // namespace teamtune::view
