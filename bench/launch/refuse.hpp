#pragma once

#include <array>
#include <cstdarg>
#include <cstdio>
#include <teamtune/detail/rare.hpp>
#include <teamtune/errors.hpp>

namespace teamtune::detail {

/// Throws Skip with the reason, in the manner of printf. An application compiles this, and so fmt is not at hand.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): a template would be compiled for each reason
[[noreturn, gnu::format(printf, 1, 2)]] TEAMTUNE_RARE inline void refuse(const char* format, ...) {
  std::array<char, 1024> reason{};
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(reason.data(), reason.size(), format, values);
  va_end(values);
  throw Skip(reason.data());
}

}  // namespace teamtune::detail
