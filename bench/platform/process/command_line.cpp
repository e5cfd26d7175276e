#include "platform/process/command_line.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <filesystem>
#include <functional>
#include <iterator>
#include <optional>
#include <sstream>

#include "platform/host.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// The length of the name in braces that `text` starts with; zero when it starts with none.
std::size_t braced_length(std::string_view text) {
  if (text.size() < 3 || text[0] != '{' || std::isalpha(static_cast<unsigned char>(text[1])) == 0) return 0;
  const auto end = std::find_if(text.begin() + 1, text.end(), [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '_' && letter != '-';
  });
  return end != text.end() && *end == '}' ? end - text.begin() + 1 : 0;
}

// `value_of` is told whether a dollar sign comes first, and gives none to leave the text as it is.
std::string substitute(std::string_view text,
                       const std::function<std::optional<std::string>(const std::string&, bool)>& value_of) {
  std::string result;
  for (std::size_t i = 0; i < text.size();) {
    const std::string_view rest = text.substr(i);
    const std::size_t inner = rest[0] == '{' ? braced_length(rest.substr(1)) : 0;
    if (inner > 0 && rest.substr(inner + 1).starts_with('}')) {
      result += rest.substr(1, inner);
      i += inner + 2;
      continue;
    }
    const std::size_t length = braced_length(rest);
    const auto value =
        length > 0 ? value_of(std::string(rest.substr(1, length - 2)), i > 0 && text[i - 1] == '$') : std::nullopt;
    result += value.value_or(std::string(1, rest[0]));
    i += value ? length : 1;
  }
  return result;
}

bool is_program(const std::filesystem::path& place) {
  std::error_code absent;
  return std::filesystem::is_regular_file(place, absent) && ::access(place.c_str(), R_OK | X_OK) == 0;
}

std::optional<std::filesystem::path> find_program(const std::string& argument) {
  if (is_program(argument)) return argument;
  std::istringstream path(environment("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    if (auto place = std::filesystem::path(folder) / argument; is_program(place)) return place;
  }
  return std::nullopt;
}

bool starts_another(const std::filesystem::path& program) {
  static constexpr auto wrappers =
      std::to_array<std::string_view>({"env", "numactl", "taskset", "nice", "stdbuf", "time"});
  return std::ranges::count(wrappers, program.stem().string()) > 0 || has_launcher({program});
}

// Without what tells a launcher where its hosts are and how to get there, which may well be the name of a program.
CommandLine possible_programs(const CommandLine& command) {
  static constexpr auto options =
      std::to_array<std::string_view>({"launcher", "launcher-exec", "bootstrap", "bootstrap-exec", "plm",
                                       "plm_rsh_agent", "plm_ssh_agent", "host", "hosts", "H"});
  CommandLine words;
  bool is_value = false;
  for (const std::string& word : command) {
    if (std::exchange(is_value, false)) continue;
    words.push_back(word);
    const std::string_view name = std::string_view(word).substr(std::min(word.size(), word.find_first_not_of('-')));
    is_value = std::ranges::count(options, name) > 0 && has_launcher(words);
  }
  return words;
}

}  // namespace

std::vector<std::string> placeholders(const CommandLine& command, const std::vector<std::string>& axes) {
  std::vector<std::string> names;
  for (const std::string& argument : command) {
    substitute(argument, [&](const std::string& name, bool follows_dollar) {
      if ((!follows_dollar || std::ranges::count(axes, name) > 0) && std::ranges::count(names, name) == 0)
        names.push_back(name);
      return std::nullopt;
    });
  }
  return names;
}

CommandLine filled(const CommandLine& command, const Settings& config) {
  CommandLine result;
  for (const std::string& argument : command) {
    std::string text = substitute(argument, [&](const std::string& name, bool /*follows_dollar*/) {
      const Value* value = config.find(name);
      return value != nullptr ? std::optional(value->text()) : std::nullopt;
    });
    if (!text.empty() || argument.empty()) result.push_back(std::move(text));
  }
  return result;
}

std::string shell_text(const CommandLine& command) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(letter)) != std::string::npos;
  };
  std::string text;
  for (const std::string& argument : command) {
    if (&argument != command.data()) text += ' ';
    const bool is_bare = !argument.empty() && std::ranges::all_of(argument, is_plain);
    text += is_bare ? argument : '\'' + boost::replace_all_copy(argument, "'", R"('\'')") + '\'';
  }
  return text;
}

std::string program_name(const CommandLine& command) {
  for (const std::filesystem::path argument : possible_programs(command)) {
    if (!starts_another(argument) && find_program(argument)) return printable(argument.filename().string());
  }
  return "command";
}

std::vector<std::filesystem::path> programs_started_by(const CommandLine& command) {
  std::vector<std::filesystem::path> programs;
  for (const std::string& argument : possible_programs(command)) {
    const auto program = find_program(argument);
    if (program) programs.push_back(*program);
    if (program && !starts_another(argument)) break;
  }
  return programs;
}

CommandLine launch_line_of(const CommandLine& command) {
  const CommandLine words = possible_programs(command);
  const auto program =
      std::ranges::find_if(words, [](const std::string& word) { return !starts_another(word) && find_program(word); });
  if (program == words.end()) return {};
  const CommandLine line(command.begin(), std::ranges::find(command, *program));
  return has_launcher(line) ? line : CommandLine();
}

bool has_launcher(const CommandLine& command) {
  static constexpr auto launchers =
      std::to_array<std::string_view>({"mpiexec", "mpirun", "srun", "jsrun", "aprun", "flux"});
  return std::ranges::any_of(command, [](const std::filesystem::path& argument) {
    return std::ranges::count(launchers, argument.stem().string()) > 0;
  });
}

std::vector<std::filesystem::path> programs_in(const CommandLine& command) {
  std::vector<std::filesystem::path> programs;
  for (const std::string& argument : possible_programs(command)) {
    if (const auto program = find_program(argument)) programs.push_back(*program);
  }
  return programs;
}

std::string digest_of_programs(const CommandLine& command) {
  std::string content;
  for (const auto& program : programs_in(command)) content += digest(read_file(program));
  return digest(content);
}

ChangedFiles files_changed_since(const std::filesystem::path& reference, const std::set<std::string>& arguments) {
  struct stat then{};
  ChangedFiles changed;
  if (::stat(reference.c_str(), &then) != 0) return changed;
  std::set<std::string> words = arguments;
  for (std::string argument : arguments) {
    std::ranges::replace_if(
        argument, [](char letter) { return std::string_view("=;<>|&()'\"").find(letter) != std::string::npos; }, ' ');
    std::istringstream text(argument);
    words.insert(std::istream_iterator<std::string>(text), {});
  }
  for (const std::string& word : words) {
    const auto program = find_program(word);
    struct stat now{};
    if (::stat(program.value_or(word).c_str(), &now) != 0 || !S_ISREG(now.st_mode)) continue;
    if (std::pair(now.st_mtim.tv_sec, now.st_mtim.tv_nsec) > std::pair(then.st_mtim.tv_sec, then.st_mtim.tv_nsec))
      (program ? changed.programs : changed.others).insert(printable(word));
  }
  return changed;
}

}  // namespace teamtune
