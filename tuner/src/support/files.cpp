#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <sstream>
#include <system_error>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>

namespace teamtune {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string system_error_text() { return std::generic_category().message(errno); }

std::ifstream open_input(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(fmt::format("cannot read {}: {}", path.string(), system_error_text()));
  if (std::filesystem::is_directory(path))
    throw InputError(fmt::format("cannot read {}: it is a folder", path.string()));
  return in;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << open_input(path).rdbuf();
  return std::move(content).str();
}

std::filesystem::path link_target(std::filesystem::path path) {
  // As many links as Linux follows.
  for (int links = 0; links < 40 && std::filesystem::is_symlink(path); ++links)
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  const std::filesystem::path target = link_target(path);
  // A name that no file of the user's has, nor the draft of another process.
  const std::string draft = fmt::format("{}.{:08x}.part", target.string(), std::random_device()());
  try {
    std::ofstream out(draft, std::ios::binary);
    if (out) write(out);
    out.close();
    if (struct stat old{}; ::stat(target.c_str(), &old) == 0) ::chmod(draft.c_str(), old.st_mode);
    const bool done = out && ::fsync(Descriptor(::open(draft.c_str(), O_RDONLY | O_CLOEXEC)).get()) == 0 &&
                      ::rename(draft.c_str(), target.c_str()) == 0;
    if (!done) throw RunError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace teamtune
