#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

#include "programs.hpp"

namespace teamtune::view {
namespace {

long become(const void* /*context*/, const char* real, Words arguments, Words environment) {
  return kernel(SYS_execve, real, arguments, environment);
}

long execute(const char* path, Words arguments, Words environment) {
  return start_program({.start = become}, path, arguments, environment);
}

long execute_from_path(const char* name, Words arguments, Words environment) {
  Path path;
  long error = find_on_path(AT_FDCWD, name, path);
  if (error == 0) error = execute(path.c_str(), arguments, environment);
  if (error != -ENOEXEC) return error;
  // A script without a first line to say so.
  const std::size_t count = std::max<std::size_t>(count_of(arguments), 1);
  auto** words = static_cast<char**>(alloca(sizeof(char*) * (count + 2)));
  words[0] = const_cast<char*>("/bin/sh");
  words[1] = path.data();
  *std::copy(arguments + 1, arguments + count, words + 2) = nullptr;
  return execute(words[0], words, environment);
}

template <class Execute>
long execute_list(const Execute& run, const char* path, const char* first, std::va_list rest, bool has_environment) {
  std::va_list counted;
  va_copy(counted, rest);
  std::size_t count = 0;
  for (const char* word = first; word != nullptr; word = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** words = static_cast<char**>(alloca(sizeof(char*) * (count + 1)));
  words[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i <= count; ++i) words[i] = va_arg(rest, char*);
  return run(path, words, has_environment ? va_arg(rest, Words) : environ);
}

}  // namespace
}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, execve, (const char* path, Words arguments, Words environment)) {
  return finish(execute(path, arguments, environment));
}
TEAMTUNE_REPLACE(int, execv, (const char* path, Words arguments)) { return finish(execute(path, arguments, environ)); }
TEAMTUNE_REPLACE(int, execvpe, (const char* name, Words arguments, Words environment)) {
  return finish(execute_from_path(name, arguments, environment));
}
TEAMTUNE_REPLACE(int, execvp, (const char* name, Words arguments)) {
  return finish(execute_from_path(name, arguments, environ));
}
TEAMTUNE_REPLACE(int, fexecve, (int file, Words arguments, Words environment)) {
  return finish(execute(DescriptorLink(file).c_str(), arguments, environment));
}
TEAMTUNE_REPLACE(int, execveat, (int folder, const char* path, Words arguments, Words environment, int flags)) {
  if (*path == '\0' && (flags & AT_EMPTY_PATH) != 0) return teamtune_fexecve(folder, arguments, environment);
  if (*path == '/' || folder == AT_FDCWD) return teamtune_execve(path, arguments, environment);
  return teamtune_execve(Path({DescriptorLink(folder).view(), "/", path}).c_str(), arguments, environment);
}

TEAMTUNE_REPLACE(int, execl, (const char* path, const char* first, ...)) {
  std::va_list rest;
  va_start(rest, first);
  const long error = execute_list(execute, path, first, rest, false);
  va_end(rest);
  return finish(error);
}
TEAMTUNE_REPLACE(int, execle, (const char* path, const char* first, ...)) {
  std::va_list rest;
  va_start(rest, first);
  const long error = execute_list(execute, path, first, rest, true);
  va_end(rest);
  return finish(error);
}
TEAMTUNE_REPLACE(int, execlp, (const char* name, const char* first, ...)) {
  std::va_list rest;
  va_start(rest, first);
  const long error = execute_list(execute_from_path, name, first, rest, false);
  va_end(rest);
  return finish(error);
}
