#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <teamtune/errors.hpp>
#include <vector>

#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {

/// What follows a command's name.
using Arguments = std::vector<std::string>;

inline void parse(CLI::App& app, Arguments arguments) {
  std::ranges::reverse(arguments);
  app.parse(arguments);
}

/// For a command that has commands of its own.
inline void parse_with_subcommand(CLI::App& app, const std::string& command, const Arguments& arguments) {
  Arguments names;
  for (const CLI::App* own : app.get_subcommands(nullptr)) names.push_back(own->get_name());
  if (arguments.empty()) throw InputError(command + " needs a command: " + in_a_list(names, "or"));
  if (const std::string& name = arguments.front(); !name.starts_with('-') && std::ranges::count(names, name) == 0)
    throw InputError("unknown command '" + command + ' ' + name + "'; " + suggest(name, names));
  app.require_subcommand(1);
  parse(app, arguments);
}

/// A check for an option that names a path.
inline std::string is_path(const std::string& text) { return text.empty() ? "the path is empty" : ""; }

/// The words of an option's value. A word in quotes may hold spaces.
inline Arguments words_of(const std::string& text) {
  Arguments words = CLI::detail::split_up(text);
  for (std::string& word : words) CLI::detail::remove_quotes(word);
  return words;
}

/// Adds an option whose text `read` turns into `value`. Like parse_duration, that gets the option's name for its
/// message. Without a default, an empty text is as good as none.
template <class Value, class Read>
CLI::Option* add_parsed_option(CLI::App& app, const char* name, Value& value, Read read, const std::string& by_default,
                               const char* help) {
  const auto take = [=, &value](const std::string& text) {
    if (!text.empty() || !by_default.empty()) value = read(name, text);
  };
  take(by_default);
  return app.add_option_function<std::string>(name, take, help)->default_str(by_default);
}

inline void add_launcher_option(CLI::App& app, Arguments& launcher,
                                const char* help = "Starts the ranks that check MPI rules, as in 'srun -n {ranks}'") {
  app.add_option_function<std::string>(
         "--launcher", [&](const std::string& text) { launcher = words_of(text); }, help)
      ->type_name("COMMAND");
}

inline void add_strategy_option(CLI::App& app, bool& is_random) {
  const auto read = [](const char* /*option*/, const std::string& name) { return name == "random"; };
  add_parsed_option(app, "--strategy", is_random, read, "guided", "random is the control")
      ->check(CLI::IsMember({"guided", "random"}));
}

inline void add_problem_option(CLI::App& app, std::string& problem) {
  app.add_option("--problem", problem, "Words that pick one problem of a journal, as in 'gemv cols=64'")
      ->type_name("WORDS");
}

/// Parses what comes before --, and returns the command after it.
inline Arguments parse_with_command(CLI::App& app, const Arguments& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  app.footer("The command follows --, with any launcher: -- mpiexec -n 4 ./app in.lj");
  app.allow_extras(dashes == arguments.end());
  parse(app, {arguments.begin(), dashes});
  if (arguments.end() - dashes < 2) throw InputError("a command must follow --, as in -- ./app");
  return {dashes + 1, arguments.end()};
}

}  // namespace teamtune
