#pragma once

#include <string>
#include <string_view>

#include "platform/call_stack.hpp"

namespace teamtune {

/// What a profile learns of a site, besides its sizes.
struct LaunchDescription {
  /// As in "TeamPolicy team_size=32".
  std::string policy;
  /// As the compiler gave them, for when the stack tells nothing. An instrumented launch has no line.
  std::string file;
  int line = 0;
  CallStack stack;

  /// For a row of counters, which may cut off its end.
  std::string text() const;
  static LaunchDescription from(std::string_view text);
};

}  // namespace teamtune
