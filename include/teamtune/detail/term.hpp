#pragma once

#include <string_view>
#include <type_traits>

namespace teamtune {

/// An axis and its value. It owns nothing, so asking with it allocates nothing.
struct Term {
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  constexpr Term(std::string_view axis, Number value) : name(axis), number(static_cast<double>(value)) {}
  constexpr Term(std::string_view axis, std::string_view value) : name(axis), word(value), is_word(true) {}

  std::string_view name;
  double number = 0;
  std::string_view word;
  bool is_word = false;
};

}  // namespace teamtune
