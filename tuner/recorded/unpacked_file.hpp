#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>

struct gzFile_s;

namespace teamtune {

/// The whole file, unpacked if it is gzipped. Throws InputError, also past the limit of 1 GiB.
std::string read_unpacked(const std::filesystem::path& path);

/// A file's bytes, unpacked if it is gzipped. Reading throws InputError, also for an archive or another compression,
/// so a stream on it needs `exceptions(std::ios::badbit)`.
class UnpackedBuffer final : public std::streambuf {
 public:
  /// Throws InputError.
  explicit UnpackedBuffer(std::filesystem::path path);

  /// The next bytes; none at the end. They last until the next call.
  std::string_view next();
  bool is_gzipped() const;
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  int_type underflow() override;

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::array<char, 1U << 16U> bytes_{};
  bool is_at_start_ = true;
};

}  // namespace teamtune
