#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

#include "programs.hpp"

namespace teamtune::view {
namespace {

long execute(const char* path, Words arguments, Words environment) {
  return start_program({}, path, arguments, environment);
}

long execute_from_path(const char* name, Words arguments, Words environment) {
  Path path;
  long error = find_on_path(AT_FDCWD, name, path);
  if (error == 0) error = execute(path.c_str(), arguments, environment);
  if (error != -ENOEXEC) return error;
  // A script without a first line to say so.
  return with_spliced(arguments, 0, 1, {"/bin/sh", path.c_str()},
                      [&](Words words) { return execute(*words, words, environment); });
}

long execute_at(int folder, const char* path, Words arguments, Words environment, int flags) {
  if (*path == '\0' && (flags & AT_EMPTY_PATH) != 0)
    return execute(DescriptorLink(folder).c_str(), arguments, environment);
  if (*path == '/' || folder == AT_FDCWD) return execute(path, arguments, environment);
  return execute(Path({DescriptorLink(folder).view(), "/", path}).c_str(), arguments, environment);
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

TEAMTUNE_FORWARD(int, execve, (const char* path, Words arguments, Words environment),
                 execute(path, arguments, environment))
TEAMTUNE_FORWARD(int, execv, (const char* path, Words arguments), execute(path, arguments, environ))
TEAMTUNE_FORWARD(int, execvpe, (const char* name, Words arguments, Words environment),
                 execute_from_path(name, arguments, environment))
TEAMTUNE_FORWARD(int, execvp, (const char* name, Words arguments), execute_from_path(name, arguments, environ))
TEAMTUNE_FORWARD(int, execveat, (int folder, const char* path, Words arguments, Words environment, int flags),
                 execute_at(folder, path, arguments, environment, flags))
TEAMTUNE_FORWARD(int, fexecve, (int file, Words arguments, Words environment),
                 execute_at(file, "", arguments, environment, AT_EMPTY_PATH))

/// One that takes the program's arguments as its own.
#define TEAMTUNE_EXECUTE_LIST(name, run, has_environment)                     \
  TEAMTUNE_REPLACE(int, name, (const char* path, const char* first, ...)) {   \
    std::va_list rest;                                                        \
    va_start(rest, first);                                                    \
    const long error = execute_list(run, path, first, rest, has_environment); \
    va_end(rest);                                                             \
    return finish(error);                                                     \
  }

TEAMTUNE_EXECUTE_LIST(execl, execute, false)
TEAMTUNE_EXECUTE_LIST(execle, execute, true)
TEAMTUNE_EXECUTE_LIST(execlp, execute_from_path, false)
