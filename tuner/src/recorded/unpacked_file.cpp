#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/unpacked_file.hpp>

namespace teamtune {

std::string read_unpacked(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = 1U << 30U;
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), why));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(::gzopen(path.c_str(), "rbe"), ::gzclose);
  if (!file) throw refuse(system_error_text());
  const bool too_large = std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > max_bytes;
  std::string text;
  std::array<char, 1U << 16U> buffer{};
  int error = Z_OK;
  // After every read, since a later one may clear the error.
  for (int count = 1; !too_large && text.size() <= max_bytes && count > 0 && error == Z_OK;) {
    count = ::gzread(file.get(), buffer.data(), buffer.size());
    ::gzerror(file.get(), &error);
    text.append(buffer.data(), std::max(count, 0));
  }
  if (too_large || text.size() > max_bytes) throw refuse("it is over the limit of 1 GiB");
  if (error != Z_OK) throw refuse(error == Z_ERRNO ? system_error_text() : "the gzip data is damaged or cut short");
  return text;
}

}  // namespace teamtune
