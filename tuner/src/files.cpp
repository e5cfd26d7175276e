#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <memory>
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

std::string read_input(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = 1U << 30U;
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), why));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(::gzopen(path.c_str(), "rbe"), ::gzclose);
  if (!file) throw refuse(system_error_text());
  const bool too_large = std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > max_bytes;
  std::string text;
  std::array<char, 1U << 16U> buffer{};
  for (int count = 0;
       !too_large && text.size() <= max_bytes && (count = ::gzread(file.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  if (too_large || text.size() > max_bytes) throw refuse("it is over the limit of 1 GiB");
  int error = Z_OK;
  ::gzerror(file.get(), &error);
  if (error != Z_OK) throw refuse(error == Z_ERRNO ? system_error_text() : "the gzip data is damaged or cut short");
  return text;
}

void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  const std::string draft = path.string() + ".part";
  try {
    std::ofstream out(draft, std::ios::binary);
    if (out) write(out);
    out.close();
    const bool done = out && ::fsync(Descriptor(::open(draft.c_str(), O_RDONLY | O_CLOEXEC)).get()) == 0 &&
                      ::rename(draft.c_str(), path.c_str()) == 0;
    if (!done) throw RunError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace teamtune
