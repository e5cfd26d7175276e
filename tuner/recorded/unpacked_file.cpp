#include "recorded/unpacked_file.hpp"

#include "recorded/unpacked_stream.hpp"

namespace teamtune {
namespace {

void require_within_limit(const UnpackedBuffer& file, std::size_t bytes) {
  constexpr std::size_t max_bytes = 1U << 30U;
  if (bytes > max_bytes) file.refuse("it is over the limit of 1 GiB");
}

// A small gzip file can hold a thousand times its size, so it is measured before any of it is kept.
std::size_t unpacked_size(const std::filesystem::path& path) {
  UnpackedBuffer file(path);
  require_within_limit(file, std::filesystem::file_size(path));
  if (!file.is_gzipped()) return std::filesystem::file_size(path);
  std::size_t size = 0;
  for (auto bytes = file.next(); !bytes.empty(); bytes = file.next()) require_within_limit(file, size += bytes.size());
  return size;
}

}  // namespace

std::string read_unpacked(const std::filesystem::path& path) {
  UnpackedBuffer file(path);
  std::string text;
  // A pipe can be read only once.
  if (std::filesystem::is_regular_file(path)) text.reserve(unpacked_size(path));
  for (auto bytes = file.next(); !bytes.empty(); bytes = file.next()) {
    require_within_limit(file, text.size() + bytes.size());
    text += bytes;
  }
  return text;
}

}  // namespace teamtune
