#pragma once

// Where a launch stands in the program's source. The program takes its stack, and the supervisor reads the lines.

#include <cstdint>
#include <string>
#include <teamtune/detail/kernel_type.hpp>
#include <vector>

namespace teamtune {

/// A call that has not returned yet.
struct Frame {
  /// The program or library, and the call's address as that file has it.
  std::string file;
  std::uint64_t address = 0;
};

struct CallStack {
  /// The innermost first.
  std::vector<Frame> frames;
  /// The mangled name of the kernel's types.
  std::string types;
};

CallStack stack_of_launch(const detail::KernelType& kernel);

/// From the top of its git repository, or else from the working directory if it lies under that. A table then does not
/// change with the folder of the build.
std::string source_path(const std::string& file);
/// That with the line, unless it is zero.
std::string source_text(const std::string& file, int line);

}  // namespace teamtune
