#include "programs.hpp"

#include <alloca.h>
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
  Path note({rules().first_folder, refusal_note});
  make_parents(note);
  const OpenFile file(note.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  constexpr char separator = '\0';
  note.assign({program.path.view(), {&separator, 1}, why});
  kernel(SYS_write, file.get(), note.data(), note.size());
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
  const std::size_t count = count_of(arguments);
  auto** words = static_cast<char**>(alloca(sizeof(char*) * (count + 1)));
  *std::copy_n(arguments, count, words) = nullptr;
  for (std::size_t i = 1; i < count; ++i) {
    Place program(starter.folder, words[i], Links::follow);
    if (program.found() != 0 || !S_ISREG(program.status.st_mode)) continue;
    if (!kernel_agrees(program, words[i])) words[i] = program.real.data();
    return start_in_view(starter, program, loader.real.c_str(), words, environment);
  }
  return start_in_view(starter, loader, loader.real.c_str(), words, environment);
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
  const std::size_t count = count_of(arguments);
  auto** words = static_cast<char**>(alloca(sizeof(char*) * (count + 4)));
  char** end = words;
  *end++ = line.interpreter;
  if (line.argument != nullptr) *end++ = line.argument;
  *end++ = const_cast<char*>(path);
  if (count > 0) end = std::copy(arguments + 1, arguments + count, end);
  *end = nullptr;
  return start_through(starter, {line.interpreter, words}, first, environment, depth + 1);
}

}  // namespace

long start_program(const Starter& starter, const char* path, Words arguments, Words environment) {
  if (!rules().is_active) return starter.start(starter.context, path, arguments, environment);
  const auto start = [&](Words words) {
    const Call call{path, words};
    return start_through(starter, call, &call, environment, 0);
  };
  const std::size_t command =
      is_remote_shell(path) && starts_mpi_daemon(arguments) ? find_remote_command(arguments) : 0;
  if (command == 0) return start(arguments);
  const std::size_t count = count_of(arguments);
  const Exports exports;
  auto** words = static_cast<char**>(alloca(sizeof(char*) * (count + 2)));
  *std::copy_n(arguments, command, words) = const_cast<char*>(exports.c_str());
  std::copy_n(arguments + command, count - command + 1, words + command + 1);
  return start(words);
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
