#include "recorded/unpacked_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "support/files.hpp"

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

struct Packing {
  std::size_t offset;
  std::string_view mark;
  const char* advice;
};

// Matrix collections come as tar.gz, and the artifacts of CI services as zip.
constexpr auto packings = std::to_array<Packing>({
    {257, std::string_view("ustar\0", 6), "it is a tar archive; unpack it with tar -xf, and name what was in it"},
    {257, std::string_view("ustar  \0", 8), "it is a tar archive; unpack it with tar -xf, and name what was in it"},
    {0, "PK\3\4", "it is a zip archive; unpack it with unzip, and name what was in it"},
    {0, "\3757zXZ", "it is compressed with xz; unpack it first"},
    {0, "BZh", "it is compressed with bzip2; unpack it first"},
    {0, "\x28\xB5\x2F\xFD", "it is compressed with zstd; unpack it first"},
});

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

UnpackedBuffer::UnpackedBuffer(std::filesystem::path path)
    : path_(std::move(path)), file_(::gzopen(path_.c_str(), "rbe"), ::gzclose) {
  if (!file_) refuse(system_error_text());
}

std::string_view UnpackedBuffer::next() {
  const int count = ::gzread(file_.get(), bytes_.data(), bytes_.size());
  int error = Z_OK;
  ::gzerror(file_.get(), &error);
  if (error != Z_OK) refuse(error == Z_ERRNO ? system_error_text() : "the gzip data is damaged or cut short");
  const std::string_view bytes(bytes_.data(), count);
  if (std::exchange(is_at_start_, false)) {
    for (const Packing& packing : packings) {
      if (bytes.substr(std::min(packing.offset, bytes.size())).starts_with(packing.mark)) refuse(packing.advice);
    }
  }
  return bytes;
}

bool UnpackedBuffer::is_gzipped() const { return ::gzdirect(file_.get()) == 0; }

void UnpackedBuffer::refuse(std::string_view why) const {
  throw InputError(fmt::format("cannot read {}: {}", path_.string(), why));
}

UnpackedBuffer::int_type UnpackedBuffer::underflow() {
  const std::size_t count = next().size();
  setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
  return count == 0 ? traits_type::eof() : traits_type::to_int_type(bytes_.front());
}

}  // namespace teamtune
