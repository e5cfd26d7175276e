#pragma once

// Whether a preloaded library gets to see what a program does with files. It allocates nothing, as it also runs
// between vfork and exec.

#include <elf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace teamtune::view {

inline std::string_view base_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

/// Null when it is not set. Not getenv, which a shell replaces with its own.
inline char* find_variable(char* const* environment, std::string_view name) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::strncmp(*environment, name.data(), name.size()) == 0 && (*environment)[name.size()] == '=')
      return *environment + name.size() + 1;
  }
  return nullptr;
}

inline bool is_loader(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("ld-linux") || name.starts_with("ld.so") || name.starts_with("ld64.so");
}

/// The first line of a script.
class Shebang {
 public:
  explicit Shebang(int file) {
    if (::pread(file, line_.data(), line_.size() - 1, 0) < 3 || line_[0] != '#' || line_[1] != '!') return;
    char* end = line_.data() + std::strcspn(line_.data(), "\n");
    while (end[-1] == ' ' || end[-1] == '\t') --end;
    *end = '\0';
    char* start = line_.data() + 2 + std::strspn(line_.data() + 2, " \t");
    if (*start != '\0') interpreter = start;
    char* gap = start + std::strcspn(start, " \t");
    if (*gap == '\0') return;
    argument = gap + std::strspn(gap, " \t");
    *gap = '\0';
  }
  Shebang(const Shebang&) = delete;
  Shebang& operator=(const Shebang&) = delete;
  ~Shebang() = default;

  /// Null when there is none.
  char* interpreter = nullptr;
  char* argument = nullptr;

 private:
  // As much as Linux reads.
  std::array<char, 257> line_{};
};

inline bool gains_privileges(int file) {
  struct stat status{};
  struct statvfs mount{};
  if (::fstat(file, &status) != 0) return false;
  const bool asks = ((status.st_mode & S_ISUID) != 0 && status.st_uid != ::getuid()) ||
                    ((status.st_mode & S_ISGID) != 0 && status.st_gid != ::getgid()) ||
                    (::getuid() != 0 && ::fgetxattr(file, "security.capability", nullptr, 0) > 0);
  return asks && (::fstatvfs(file, &mount) != 0 || (mount.f_flag & ST_NOSUID) == 0);
}

inline bool segment_holds(int file, const Elf64_Phdr& segment, std::string_view bytes) {
  std::array<char, 512> content{};
  const ssize_t size = ::pread(file, content.data(), std::min<std::size_t>(content.size(), segment.p_filesz),
                               static_cast<off_t>(segment.p_offset));
  return size > 0 && ::memmem(content.data(), size, bytes.data(), bytes.size()) != nullptr;
}

inline bool has_word_with(const char* const* words, std::string_view part) {
  for (; words != nullptr && *words != nullptr; ++words) {
    if (std::string_view(*words).find(part) != std::string_view::npos) return true;
  }
  return false;
}

inline bool is_remote_shell(std::string_view path) { return base_name(path) == "ssh" || base_name(path) == "rsh"; }

inline constexpr const char* statically_linked = "is statically linked";

/// Words to follow the program's name, or null when the library does reach it. `arguments` ends with a null pointer.
inline const char* why_not_preloadable(int file, const char* path, const char* const* arguments) {
  if (is_remote_shell(path)) return "starts a program on another host";
  // The loader does preload what it starts, and Python asks ldconfig for a list that it only reads.
  if (is_loader(path) || (base_name(path).starts_with("ldconfig") && has_word_with(arguments, "-p"))) return nullptr;

  Elf64_Ehdr header{};
  if (::pread(file, &header, sizeof header, 0) != sizeof header || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return nullptr;
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return "is a 32-bit program";
  if (gains_privileges(file)) return "runs with privileges of its own (setuid, setgid or capabilities)";
  bool is_dynamic = false;
  std::array<Elf64_Phdr, 32> segments{};
  if (::pread(file, segments.data(), sizeof(Elf64_Phdr) * std::min<std::size_t>(header.e_phnum, segments.size()),
              static_cast<off_t>(header.e_phoff)) < 0)
    return nullptr;
  for (const Elf64_Phdr& segment : segments) {
    // The type and the owner of the note with Go's build id.
    if (segment.p_type == PT_NOTE && segment_holds(file, segment, {"\4\0\0\0Go\0\0", 8}))
      return "is a Go program, which opens files without the C library";
    if (segment.p_type == PT_INTERP && segment_holds(file, segment, "ld-musl")) return "uses another C library, musl";
    is_dynamic = is_dynamic || segment.p_type == PT_INTERP;
  }
  return is_dynamic ? nullptr : statically_linked;
}

}  // namespace teamtune::view
