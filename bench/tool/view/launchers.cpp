#include "launchers.hpp"

#include <alloca.h>

#include <utility>

#include "changes.hpp"
#include "platform/process/preloadable.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// Where in srun's arguments its tasks' program is, from `first` on; zero when it is not to be found.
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

// The daemon also opens the files of --output, --error and --input. False unless this word of srun's names one.
bool divert_stream(Words arguments, std::size_t index, Path& result) {
  struct Option {
    std::string_view brief;
    std::string_view whole;
  };
  const std::string_view word = arguments[index];
  const std::string_view previous = arguments[index - 1];
  for (const auto& [brief, whole] : {Option{"-o", "--output"}, {"-e", "--error"}, {"-i", "--input"}}) {
    std::size_t start = 0;
    if (word.starts_with(brief)) start = brief.size();
    if (word.starts_with(whole) && word.find('=') == whole.size()) start = whole.size() + 1;
    if (start == 0 && previous != brief && previous != whole) continue;
    const std::string_view name = arguments[index] + start;
    if (name == "all" || name == "none" || name.find_first_not_of("0123456789") == std::string_view::npos) return false;
    const int kept = has_word_with(arguments, "append") ? 0 : O_TRUNC;
    const PlaceToOpen place(AT_FDCWD, arguments[index] + start, brief == "-i" ? O_RDONLY : O_WRONLY | O_CREAT | kept);
    if (place.error != 0 || place.layer == Layer::shared) return false;
    result.assign({{arguments[index], start}, place.real.view()});
    return true;
  }
  return false;
}

const char* copy_into(void* memory, const Path& path) {
  return static_cast<const char*>(std::memcpy(memory, path.c_str(), path.size() + 1));
}

}  // namespace

long start_srun(const Starter& starter, const char* real, Words arguments, Words environment) {
  const std::size_t count = count_of(arguments);
  const auto** words = static_cast<const char**>(alloca(sizeof(char*) * ((10 * count) + 1)));
  std::size_t size = 0;
  Path path;
  bool is_option = false;
  for (std::size_t i = 0, task = find_task(arguments, 1); i < count; ++i) {
    if (i != task || i == 0) {
      const bool is_diverted = is_option && task != 0 && divert_stream(arguments, i, path);
      words[size++] = is_diverted ? copy_into(alloca(path.size() + 1), path) : arguments[i];
      is_option = is_option || i == 0 || std::string_view(arguments[i]) == ":";
      continue;
    }
    is_option = false;
    // The second env has the view even under --export=NONE.
    words[size++] = "/usr/bin/env";
    for (const Need& need : needs(false)) {
      const char* value = find_variable(environment, need.name);
      if (!need.item.empty() && value != nullptr) words[size++] = value - std::strlen(need.name) - 1;
    }
    words[size++] = "/usr/bin/env";
    find_on_path(starter.folder, arguments[i], path);
    words[size++] = copy_into(alloca(path.size() + 1), path);
    // A colon starts another part of a heterogeneous step.
    while (task < count && std::string_view(arguments[task]) != ":") ++task;
    task = find_task(arguments, std::min(task + 1, count));
  }
  words[size] = nullptr;
  return starter.start(real, const_cast<Words>(words), environment);
}

std::size_t find_remote_command(Words arguments) {
  constexpr std::string_view letters_with_value = "BbcDEeFIiJLlmOopQRSWw";
  bool has_host = false;
  for (std::size_t i = 1; arguments[i] != nullptr; ++i) {
    const std::string_view word = arguments[i];
    if (!word.starts_with('-') && std::exchange(has_host, true)) return i;
    const bool takes_value = word.starts_with('-') && word.find_first_of(letters_with_value) == word.size() - 1;
    if (takes_value && arguments[i + 1] != nullptr) ++i;
  }
  return 0;
}

Exports::Exports() : Path({"export"}) {
  for (const Need& need : needs(false)) {
    if (need.item.empty()) continue;
    for (const char* part : {" ", need.name, "='"}) append(part);
    for (const char& letter : need.item) append(letter == '\'' ? R"('\'')" : std::string_view(&letter, 1));
    append("'");
    if (!std::string_view(need.name).starts_with("LD_")) continue;
    for (const char* part : {"\"${", need.name, ":+:$", need.name, "}\""}) append(part);
  }
  // Under a shell that has no export, the ranks must not start without the view.
  append(" || exit 126;");
}

}  // namespace teamtune::view
