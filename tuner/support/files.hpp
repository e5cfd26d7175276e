#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "support/bulk.hpp"

namespace teamtune {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

/// What errno says, in words.
std::string system_error_text();
std::string error_text(const std::error_code& error);

/// For after a program has failed to write to `folder`, and may not have said why. Throws RunError if its disk is full.
void require_room(const std::filesystem::path& folder, const std::string& contents);

/// Throws InputError with the cause when `path` cannot be read.
std::ifstream open_input(const std::filesystem::path& path);
std::string read_file(const std::filesystem::path& path);
/// The same, and faster for a large file, where it is no pipe.
Bulk<char> read_plain_file(const std::filesystem::path& path);

/// Where a symbolic link leads, even if nothing is there yet; any other path as it is.
std::filesystem::path link_target(std::filesystem::path path);

/// Replaces `path` with what `write` produces, or leaves it untouched and throws RunError. A link stays a link, and a
/// file keeps its mode.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace teamtune
