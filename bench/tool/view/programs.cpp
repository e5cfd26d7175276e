#include "programs.hpp"

#include <unistd.h>

#include "changes.hpp"
#include "launchers.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

long check_executable(const Place& place) {
  if (place.found() != 0) return place.found();
  return place.is_folder() ? -EACCES : kernel(SYS_faccessat, AT_FDCWD, place.real.c_str(), X_OK);
}

long refuse(const Place& program, const char* why) {
  constexpr char separator = '\0';
  leave_note(refusal_note, Path({program.path.view(), {&separator, 1}, why}).view());
  return -EACCES;
}

// Whether the kernel finds the same file by the caller's own words, which then also name the process.
bool kernel_agrees(const Place& program, const char* path) {
  struct stat status{};
  return program.layer != Layer::written && kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 &&
         status.st_ino == program.status.st_ino && status.st_dev == program.status.st_dev;
}

// ldd gives the loader a program, which that opens by itself.
long start_loader(const Starter& starter, const Place& loader, Words arguments, Words environment) {
  for (std::size_t i = 1; i < count_of(arguments); ++i) {
    const Place program(starter.folder, arguments[i], Links::follow);
    if (program.found() != 0 || !S_ISREG(program.status.st_mode)) continue;
    return with_spliced(
        arguments, i, i + 1, {kernel_agrees(program, arguments[i]) ? arguments[i] : program.real.c_str()},
        [&](Words words) { return start_in_view(starter, program, loader.real.c_str(), words, environment); });
  }
  return start_in_view(starter, loader, loader.real.c_str(), arguments, environment);
}

struct Call {
  const char* path;
  Words arguments;
};

// Follows a script to its interpreter. `first` is the caller's own call, for as long as the kernel would do the same.
long start_through(const Starter& starter, const Call& call, const Call* first, Words environment, int depth) {
  const auto [path, arguments] = call;
  constexpr int most_interpreters = 4;
  if (depth > most_interpreters) return -ELOOP;
  const Place program(starter.folder, path, Links::follow);
  if (const long error = check_executable(program); error != 0) return error;
  const OpenFile file(program.real.c_str(), O_RDONLY | O_NONBLOCK);
  if (const char* why = why_not_preloadable(file.get(), path, arguments)) return refuse(program, why);
  if (is_loader(path)) return start_loader(starter, program, arguments, environment);
  if (starter.folder != AT_FDCWD || !kernel_agrees(program, path)) first = nullptr;

  const Shebang line(file.get());
  if (line.interpreter == nullptr) {
    return first != nullptr ? start_in_view(starter, program, first->path, first->arguments, environment)
                            : start_in_view(starter, program, program.real.c_str(), arguments, environment);
  }
  return with_spliced(arguments, 0, 1, {line.interpreter, line.argument, path}, [&](Words words) {
    return start_through(starter, {line.interpreter, words}, first, environment, depth + 1);
  });
}

}  // namespace

long Starter::start(const char* real, Words arguments, Words environment) const {
  if (spawn == nullptr) return kernel(SYS_execve, real, arguments, environment);
  return -spawn(child, real, actions, attributes, arguments, environment);
}

long start_program(const Starter& starter, const char* path, Words arguments, Words environment) {
  if (!rules().is_carrying) return starter.start(path, arguments, environment);
  const bool is_remote = is_remote_launch(path, arguments);
  const Call call{path, arguments};
  if (rules().is_active && !is_remote) return start_through(starter, call, &call, environment, 0);
  const Place program(starter.folder, path, Links::follow);
  const char* real = program.layer == Layer::written ? program.real.c_str() : path;
  return start_in_view(starter, program, real, arguments, environment);
}

long find_on_path(int folder, const char* name, Path& path) {
  if (*name == '\0') return -ENOENT;
  path.assign({name});
  if (std::strchr(name, '/') != nullptr) return check_executable(Place(folder, name, Links::follow));
  const char* list = find_variable(environ, "PATH");
  long result = -ENOENT;
  for (const char* next = list != nullptr ? list : "/bin:/usr/bin"; true; ++next) {
    const std::string_view entry(next, std::strcspn(next, ":"));
    path.assign({entry.empty() ? "." : entry, "/", name});
    const long error = check_executable(Place(folder, path.c_str(), Links::follow));
    if (error == 0) return 0;
    if (error == -EACCES) result = error;
    next += entry.size();
    if (*next == '\0') return result;
  }
}

}  // namespace teamtune::view
