#pragma once

#include <string>

#include "journal/tuned_program.hpp"

namespace teamtune {

/// A program's winners as C++, each under its file and line, with the largest saving first. Unless `lists_all`, only
/// the first few. Empty when it has none.
std::string winners_as_cpp(const TunedProgram& program, bool lists_all);

}  // namespace teamtune
