// Every way to open a file. The C library's functions call each other directly, so each needs its own replacement.

#include <cstdarg>
#include <cstdio>

#include "calls.hpp"
#include "changes.hpp"

namespace teamtune::view {

long open_at(int folder, const char* path, int flags, mode_t mode) {
  const PlaceToOpen place(folder, path, flags);
  return place.error != 0 ? place.error : kernel(SYS_openat, AT_FDCWD, place.real.c_str(), flags, mode);
}

namespace {

bool takes_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

int flags_of_stream(std::string_view mode) {
  mode.remove_suffix(mode.size() - std::min(mode.size(), mode.find(',')));
  const auto has = [&](char letter) { return mode.find(letter) != std::string_view::npos; };
  const int access = has('+') ? O_RDWR : (mode.starts_with('r') ? O_RDONLY : O_WRONLY);
  if (!mode.starts_with('w') && !mode.starts_with('a')) return mode.starts_with('r') ? access : O_RDONLY;
  return access | O_CREAT | (mode.starts_with('w') ? O_TRUNC : O_APPEND) | (has('x') ? O_EXCL : 0);
}

// Tries names until `create` finds one that is free.
template <class Create>
long with_unique_name(char* pattern, int suffix_size, const Create& create) {
  constexpr std::string_view blank = "XXXXXX";
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  const std::size_t size = std::strlen(pattern);
  if (suffix_size < 0 || size < blank.size() + suffix_size) return -EINVAL;
  char* name = pattern + size - suffix_size - blank.size();
  if (std::string_view(name, blank.size()) != blank) return -EINVAL;
  long result = -EEXIST;
  for (int tries = 0; tries < TMP_MAX && result == -EEXIST; ++tries) {
    std::uint64_t bits = tries;
    kernel(SYS_getrandom, &bits, sizeof bits, 0);
    for (std::size_t i = 0; i < blank.size(); ++i, bits /= letters.size()) name[i] = letters[bits % letters.size()];
    result = create();
  }
  return result;
}

long open_unique(char* pattern, int suffix_size, int flags) {
  flags = (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL;
  return with_unique_name(pattern, suffix_size, [&] { return open_at(AT_FDCWD, pattern, flags, 0600); });
}

}  // namespace

long truncate_file(const char* path, off_t size) {
  const PlaceToOpen place(AT_FDCWD, path, size == 0 ? O_WRONLY | O_TRUNC : O_WRONLY);
  return place.error != 0 ? place.error : kernel(SYS_truncate, place.real.c_str(), size);
}

}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, openat, (int folder, const char* path, int flags, ...)) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return finish(open_at(folder, path, flags, mode));
}
TEAMTUNE_ALIAS(openat64, openat);

TEAMTUNE_REPLACE(int, open, (const char* path, int flags, ...)) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return finish(open_at(AT_FDCWD, path, flags, mode));
}
TEAMTUNE_ALIAS(open64, open);
TEAMTUNE_ALIAS(__open, open);
TEAMTUNE_ALIAS(__open64, open);

TEAMTUNE_FORWARD(int, __openat_2, (int folder, const char* path, int flags), open_at(folder, path, flags, 0))
TEAMTUNE_ALIAS(__openat64_2, __openat_2);
TEAMTUNE_FORWARD(int, __open_2, (const char* path, int flags), open_at(AT_FDCWD, path, flags, 0))
TEAMTUNE_ALIAS(__open64_2, __open_2);
TEAMTUNE_FORWARD_64(int, creat, (const char* path, mode_t mode),
                    open_at(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode))
TEAMTUNE_FORWARD_64(int, truncate, (const char* path, off_t size), truncate_file(path, size))

TEAMTUNE_REPLACE(int, shm_open, (const char* name, int flags, mode_t mode)) {
  name += std::strspn(name, "/");
  if (*name == '\0' || std::strchr(name, '/') != nullptr) return finish(-EINVAL);
  return finish(open_at(AT_FDCWD, Path({"/dev/shm/", name}).c_str(), flags | O_NOFOLLOW | O_CLOEXEC, mode));
}

TEAMTUNE_REPLACE(std::FILE*, fopen, (const char* path, const char* mode)) {
  const PlaceToOpen place(AT_FDCWD, path, flags_of_stream(mode));
  return place.error != 0 ? fail(place.error) : TEAMTUNE_NEXT(fopen)(place.real.c_str(), mode);
}
TEAMTUNE_ALIAS(fopen64, fopen);

TEAMTUNE_REPLACE(std::FILE*, freopen, (const char* path, const char* mode, std::FILE* stream)) {
  const PlaceToOpen place(AT_FDCWD, path != nullptr ? path : DescriptorLink(::fileno(stream)).c_str(),
                          flags_of_stream(mode));
  // One that fails still closes the stream.
  const char* real = path == nullptr && place.layer == Layer::shared ? nullptr : place.real.c_str();
  std::FILE* result = TEAMTUNE_NEXT(freopen)(place.error != 0 ? "" : real, mode, stream);
  return place.error != 0 ? fail(place.error) : result;
}
TEAMTUNE_ALIAS(freopen64, freopen);

TEAMTUNE_FORWARD_64(int, mkostemps, (char* pattern, int suffix_size, int flags),
                    open_unique(pattern, suffix_size, flags))
TEAMTUNE_FORWARD_64(int, mkostemp, (char* pattern, int flags), open_unique(pattern, 0, flags))
TEAMTUNE_FORWARD_64(int, mkstemps, (char* pattern, int suffix_size), open_unique(pattern, suffix_size, 0))
TEAMTUNE_FORWARD_64(int, mkstemp, (char* pattern), open_unique(pattern, 0, 0))

TEAMTUNE_REPLACE(char*, mkdtemp, (char* pattern)) {
  const long error = with_unique_name(pattern, 0, [&] { return make_folder_at(AT_FDCWD, pattern, 0700); });
  return error != 0 ? fail(error) : pattern;
}
