#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <teamtune/errors.hpp>
#include <vector>

namespace teamtune {

/// What follows a command's name.
using Arguments = std::vector<std::string>;

inline void parse(CLI::App& app, Arguments arguments) {
  std::ranges::reverse(arguments);
  app.parse(arguments);
}

/// The words of an option's value. A word in quotes may hold spaces.
inline Arguments words_of(const std::string& text) {
  Arguments words = CLI::detail::split_up(text);
  for (std::string& word : words) CLI::detail::remove_quotes(word);
  return words;
}

inline void add_rules_launcher_option(CLI::App& app, std::string& launcher) {
  app.add_option("--launcher", launcher, "Starts the ranks that check MPI rules, as in 'srun -n {ranks}'")
      ->type_name("COMMAND");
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
