#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <random>
#include <sstream>
#include <system_error>
#include <teamtune/errors.hpp>
#include <vector>

namespace teamtune {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string system_error_text() { return error_text({errno, std::generic_category()}); }

std::string error_text(const std::error_code& error) {
  const bool is_full =
      error == std::errc::no_space_on_device || error == std::error_condition(EDQUOT, std::generic_category());
  return is_full ? fmt::format("the disk is full ({})", error.message()) : error.message();
}

void require_room(const std::filesystem::path& folder, const std::string& contents) {
  // A writer that was refused may have left a little. A file system of no size has no limit.
  constexpr std::uintmax_t least_bytes = 64 * 1024;
  std::error_code unknown;
  if (const auto space = std::filesystem::space(folder, unknown); space.capacity > 0 && space.available < least_bytes)
    throw RunError(fmt::format("cannot keep {} in {}: {}", contents, folder.string(),
                               error_text(std::make_error_code(std::errc::no_space_on_device))));
}

std::ifstream open_input(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(fmt::format("cannot read {}: {}", path.string(), system_error_text()));
  if (std::filesystem::is_directory(path))
    throw InputError(fmt::format("cannot read {}: it is a folder", path.string()));
  return in;
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream in = open_input(path);
  std::error_code unsized;
  const std::uintmax_t size = std::filesystem::file_size(path, unsized);
  std::string content(unsized ? 0 : size, '\0');
  content.resize(in.read(content.data(), std::ssize(content)).gcount());
  // A pipe has no size, and a file of /proc claims to be empty.
  std::ostringstream rest;
  rest << in.rdbuf();
  return std::move(content.append(rest.view()));
}

Bulk<char> read_plain_file(const std::filesystem::path& path) {
  std::ifstream in = open_input(path);
  // Of the file that is open, since another may take its name at any time.
  Bulk<char> bytes(std::max<std::streamoff>(0, in.seekg(0, std::ios::end).tellg()));
  bytes.resize(in.seekg(0).read(bytes.data(), std::ssize(bytes)).gcount());
  if (in.bad()) throw InputError(fmt::format("cannot read {}: {}", path.string(), system_error_text()));
  return bytes;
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
  const auto failure = [&] {
    RunError error(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
    ::unlink(draft.c_str());
    return error;
  };
  // With the usual 8 KiB, a large file takes longer to hand over than to copy.
  std::vector<char> buffer(256U << 10U);
  std::ofstream out;
  out.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  try {
    // At the first failure, while errno still has the cause.
    out.exceptions(std::ios::badbit | std::ios::failbit);
    out.open(draft, std::ios::binary);
    write(out);
    out.close();
  } catch (const std::ios::failure&) {
    throw failure();
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  if (struct stat old{}; ::stat(target.c_str(), &old) == 0) ::chmod(draft.c_str(), old.st_mode);
  if (::fsync(Descriptor(::open(draft.c_str(), O_RDONLY | O_CLOEXEC)).get()) != 0 ||
      ::rename(draft.c_str(), target.c_str()) != 0)
    throw failure();
}

}  // namespace teamtune
