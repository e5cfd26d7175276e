#pragma once

// Starting a program, so that it has the same view and variables.

#include <alloca.h>
#include <spawn.h>

#include "place.hpp"

namespace teamtune::view {

using Words = char* const*;

inline std::size_t count_of(Words words) {
  std::size_t count = 0;
  while (words != nullptr && words[count] != nullptr) ++count;
  return count;
}

/// Calls `use` with a copy of `words` that has `added`, but for null ones, in place of those from `first` up to `end`.
/// It is on the stack, as this may be the child of a vfork.
template <class Use>
long with_spliced(Words words, std::size_t first, std::size_t end, std::initializer_list<const char*> added,
                  const Use& use) {
  const std::size_t count = count_of(words);
  const auto** copy = static_cast<const char**>(alloca(sizeof(char*) * (count + added.size() + 1)));
  const char** rest = std::remove_copy(added.begin(), added.end(), std::copy_n(words, first, copy), nullptr);
  *std::copy(words + std::min(end, count), words + count, rest) = nullptr;
  return use(const_cast<Words>(copy));
}

/// Becomes the program or spawns it, and returns as the kernel does.
struct Starter {
  long start(const char* real, Words arguments, Words environment) const;

  /// Where the program will start, and so what a relative path is from.
  int folder = AT_FDCWD;
  /// Null to become it. Otherwise posix_spawn, which gets the other three.
  decltype(::posix_spawn)* spawn = nullptr;
  pid_t* child = nullptr;
  const posix_spawn_file_actions_t* actions = nullptr;
  const posix_spawnattr_t* attributes = nullptr;
};

/// Refuses a program that would not get the view, and leaves a note of that for teamtune.
long start_program(const Starter& starter, const char* path, Words arguments, Words environment);

/// Looks for a program as execvp does.
long find_on_path(int folder, const char* name, Path& path);

/// Calls the starter with an environment that keeps the rules, and has a launcher pass them on.
long start_in_view(const Starter& starter, const Place& program, const char* real, Words arguments, Words environment);

/// For the functions that start a shell with our own environment.
void restore_own_environment();

}  // namespace teamtune::view
