#include "platform/process/inherited_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/files.hpp"

namespace teamtune {

void make_inherited_files_private(const std::vector<std::string>& shared_paths) {
  namespace fs = std::filesystem;
  const fs::path folder = "/proc/self/fd";
  const std::vector<fs::path> links(fs::directory_iterator(folder), fs::directory_iterator{});
  for (const fs::path& link : links) {
    const int file = std::stoi(link.filename());
    std::error_code ignored;
    if (file <= STDERR_FILENO || ::fcntl(file, F_GETFD) != 0 || !fs::is_regular_file(link, ignored)) continue;
    const std::string path = fs::read_symlink(link, ignored).string() + '/';
    if (std::ranges::any_of(shared_paths, [&](const std::string& shared) { return path.starts_with(shared + '/'); }))
      continue;
    const int flags = ::fcntl(file, F_GETFL);
    const int access = flags & O_ACCMODE;
    const Descriptor own(access == O_RDWR ? ::memfd_create("teamtune", 0)
                                          : ::open(access == O_WRONLY ? "/dev/null" : link.c_str(), access));
    if (access == O_RDWR)
      fs::copy_file(link, folder / std::to_string(own.get()), fs::copy_options::overwrite_existing, ignored);
    ::fcntl(own.get(), F_SETFL, flags & O_APPEND);
    ::lseek(own.get(), ::lseek(file, 0, SEEK_CUR), SEEK_SET);
    ::dup2(own.get(), file);
  }
}

}  // namespace teamtune
