#pragma once

// Starting a program, so that it has the same view.

#include "place.hpp"

namespace teamtune::view {

using Words = char* const*;

inline std::size_t count_of(Words words) {
  std::size_t count = 0;
  while (words != nullptr && words[count] != nullptr) ++count;
  return count;
}

/// Becomes the program or spawns it, and returns as the kernel does.
struct Starter {
  long (*start)(const void* context, const char* real, Words arguments, Words environment);
  const void* context = nullptr;
  /// Where the program will start, and so what a relative path is from.
  int folder = AT_FDCWD;
};

/// Refuses a program that would not get the view, and leaves a note of that for teamtune.
long start_program(const Starter& starter, const char* path, Words arguments, Words environment);

/// Looks for a program as execvp does.
long find_on_path(int folder, const char* name, Path& path);

/// An item that a variable's list must have. One that is empty is not needed.
struct Need {
  const char* name;
  std::string_view item;
};
std::array<Need, 5> needs(bool is_audited);

/// Calls the starter with an environment that keeps the view.
long start_in_view(const Starter& starter, const Place& program, const char* real, Words arguments, Words environment);

/// For the functions that start a shell with our own environment.
void restore_own_environment();

}  // namespace teamtune::view
