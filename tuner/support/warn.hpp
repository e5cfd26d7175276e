#pragma once

#include <string>

namespace teamtune {

/// A program that makes up a label for every step would otherwise fill its log.
inline constexpr std::size_t most_warnings = 100;

/// Tells an application's user on stderr, unless this process has said the same before. Any thread may call it.
void warn_once(const std::string& text);

}  // namespace teamtune
