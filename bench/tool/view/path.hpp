#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace teamtune::view {

/// Whether `path` is `folder` or lies below it.
inline bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

/// As substr, which needs the C++ library for its exception.
inline std::string_view up_to(std::string_view text, std::size_t end) {
  text.remove_suffix(text.size() - std::min(end, text.size()));
  return text;
}

inline std::uint64_t hash_of(std::string_view text) {
  // FNV-1a.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

/// A path on the stack. The root is the empty one. What does not fit leaves one that the kernel finds too long.
class Path {
 public:
  Path() { text_[0] = '\0'; }
  Path(std::initializer_list<std::string_view> parts) { assign(parts); }
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;
  ~Path() = default;

  void assign(std::initializer_list<std::string_view> parts) {
    resize(0);
    for (const std::string_view part : parts) append(part);
  }
  void append(std::string_view part) {
    const std::size_t count = std::min(part.size(), capacity - size_);
    if (count > 0) std::memmove(text_.data() + size_, part.data(), count);
    resize(size_ + count);
  }
  void append_number(unsigned long number) {
    if (number >= 10) append_number(number / 10);
    const char digit = static_cast<char>('0' + (number % 10));
    append({&digit, 1});
  }
  void push(std::string_view name) {
    append("/");
    append(name);
  }
  void pop() { resize(std::min(size_, view().rfind('/'))); }
  void remove_prefix(std::size_t count) {
    std::memmove(text_.data(), text_.data() + count, size_ - count);
    resize(size_ - count);
  }
  void resize(std::size_t size) {
    size_ = size;
    text_[size] = '\0';
  }

  char* data() { return text_.data(); }
  const char* c_str() const { return size_ == 0 ? "/" : text_.data(); }
  std::string_view view() const { return {text_.data(), size_}; }
  std::size_t size() const { return size_; }

  static constexpr std::size_t capacity = PATH_MAX;

 private:
  std::array<char, capacity + 1> text_;
  std::size_t size_ = 0;
};

}  // namespace teamtune::view
