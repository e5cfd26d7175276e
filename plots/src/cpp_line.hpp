#pragma once

#include <string>
#include <teamtune/table.hpp>

namespace teamtune::plots {

/// The winner as C++ to paste, with its other settings in a comment.
std::string cpp_line(const Entry& entry);

}  // namespace teamtune::plots
