#pragma once

#include <string>
#include <vector>

#include "platform/call_stack.hpp"

namespace teamtune {

/// For each stack, where the program launches its kernel, as in "src/flux.cpp:83". Behind a wrapper of the program's,
/// that is where it calls the wrapper. Empty where the program has no table of lines, or there is no addr2line.
std::vector<std::string> source_lines(const std::vector<CallStack>& stacks);

}  // namespace teamtune
