#pragma once

// A SiteConfig that needs no library. It refers to the arguments of its launch.

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <teamtune/detail/term.hpp>
#include <teamtune/errors.hpp>

namespace teamtune {
namespace detail {

struct Terms {
  const Term* first = nullptr;
  std::size_t count = 0;

  const Term* find(std::string_view name) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (first[i].name == name) return first + i;
    }
    return nullptr;
  }
};

/// The values of each `option` at a site, and those that a winner has.
struct Offers {
  const Terms* first = nullptr;
  std::size_t count = 0;
  Terms chosen{};

  const Term& at(std::string_view name) const {
    for (std::size_t i = 0; i < count; ++i) {
      const Term* const own = first[i].find(name);
      if (own != nullptr) return chosen.find(name) != nullptr ? *chosen.find(name) : *own;
    }
    throw InputError("there is no axis '" + std::string(name) + "' among the site's options");
  }
};

}  // namespace detail

/// What has been chosen for one launch, as far as its functor has to know. Kernels are known by this type's name, which
/// is that of the library's own. So no symbol of it may be left for a linker to choose between.
class SiteConfig {
 public:
  [[gnu::always_inline]] SiteConfig(const detail::Offers& offers, int scratch_level)
      : offers_(offers), scratch_level_(scratch_level) {}

  [[gnu::always_inline]] std::int64_t size(std::string_view option) const {
    return static_cast<std::int64_t>(number(option));
  }
  [[gnu::always_inline]] double number(std::string_view option) const {
    const Term& value = offers_.at(option);
    if (value.is_word) throw InputError('\'' + std::string(value.word) + "' is not a number");
    return value.number;
  }
  [[gnu::always_inline]] std::string text(std::string_view option) const {
    const Term& value = offers_.at(option);
    if (value.is_word) return std::string(value.word);
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.16g", value.number);
    for (int digits = 1; text[0] == '\0' || std::strpbrk(text.data(), ".e") != nullptr; ++digits) {
      std::snprintf(text.data(), text.size(), "%.*g", digits, value.number);
      if (digits == 17 || std::strtod(text.data(), nullptr) == value.number) break;
      text[0] = '\0';
    }
    return text.data();
  }
  [[gnu::always_inline]] int scratch_level() const { return scratch_level_; }

 private:
  detail::Offers offers_;
  int scratch_level_;
};

}  // namespace teamtune
