#pragma once

#include <string>

namespace teamtune {

/// Tells an application's user on stderr, unless this process has said the same before. Any thread may call it.
void warn_once(const std::string& text);

}  // namespace teamtune
