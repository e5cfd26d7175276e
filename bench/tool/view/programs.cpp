#include "programs.hpp"

#include <alloca.h>
#include <unistd.h>

#include "changes.hpp"
#include "platform/preloadable.hpp"
#include "platform/view_layout.hpp"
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
  note.assign({program.path.view(), {"", 1}, why});
  kernel(SYS_write, file.get(), note.data(), note.size());
  return -EACCES;
}

// Whether the kernel finds the same file by the caller's own words, which then also name the process.
bool kernel_agrees(const Place& program, const char* path) {
  struct stat status{};
  return program.layer != Layer::written && kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 &&
         status.st_ino == program.status.st_ino && status.st_dev == program.status.st_dev;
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
  const Call call{path, arguments};
  return start_through(starter, call, &call, environment, 0);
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

std::size_t find_task(Words arguments, std::size_t first) {
  // The options whose value may be the next word, and may be the name of a program.
  constexpr std::string_view letters = "AbcCdDeGiJLmMnNopqrStTwx";
  constexpr auto names =
      std::to_array<std::string_view>({"--job-name", "--account", "--comment", "--partition", "--qos", "--constraint",
                                       "--input", "--output", "--error", "--prolog", "--epilog", "--task-prolog",
                                       "--task-epilog", "--reservation", "--nodelist", "--exclude", "--wckey"});
  for (std::size_t i = first; arguments[i] != nullptr; ++i) {
    const std::string_view word = arguments[i];
    // With these, srun reads the file itself.
    if (word == "--multi-prog" || word.starts_with("--bcast")) return 0;
    if (word.starts_with('-')) {
      const bool takes_value =
          (word.size() == 2 && letters.find(word[1]) != std::string_view::npos) || std::ranges::count(names, word) > 0;
      if (takes_value && arguments[i + 1] != nullptr) ++i;
    } else if (Path path; find_on_path(AT_FDCWD, arguments[i], path) == 0) {
      // env would take this for a variable.
      return path.view().find('=') == std::string_view::npos ? i : 0;
    }
  }
  return 0;
}

}  // namespace teamtune::view
