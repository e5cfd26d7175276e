#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace teamtune {

namespace detail {

/// Gives an object room for so many bytes, or with `unchanged` leaves it as it is. Returns where they are, and how
/// many.
using OncePart = std::function<std::pair<void*, std::size_t>(std::size_t bytes)>;
inline constexpr std::size_t unchanged = ~std::size_t{0};

template <class Plain>
OncePart once_part(Plain& value) {
  static_assert(std::is_trivially_copyable_v<Plain> && !std::is_pointer_v<Plain>,
                "make_once copies plain values, and vectors of them");
  return [&value](std::size_t /*bytes*/) { return std::pair<void*, std::size_t>(&value, sizeof value); };
}

template <class Plain, class Allocator>
OncePart once_part(std::vector<Plain, Allocator>& values) {
  static_assert(std::is_trivially_copyable_v<Plain> && !std::is_pointer_v<Plain>,
                "make_once copies plain values, and vectors of them");
  return [&values](std::size_t bytes) {
    if (bytes != unchanged) values.resize(bytes / sizeof(Plain));
    return std::pair<void*, std::size_t>(values.data(), values.size() * sizeof(Plain));
  };
}

void make_once(const std::string& key, const std::vector<OncePart>& parts, const std::function<void()>& make);

}  // namespace detail

/// Calls `make`, which fills `parts`. If some process of this command has been here with this name, they may get copies
/// of what it made instead.
template <class... Parts, class Make>
void make_once(const std::string& name, std::tuple<Parts&...> parts, const Make& make,
               const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  detail::make_once(
      std::string(file) + ':' + std::to_string(line) + typeid(std::tuple<Make, Parts...>*).name() + '\n' + name,
      std::apply([](Parts&... each) { return std::vector<detail::OncePart>{detail::once_part(each)...}; }, parts),
      make);
}

/// A name for a file that changes when the file does.
std::string file_stamp(const std::string& path);

}  // namespace teamtune
