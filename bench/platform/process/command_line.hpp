#pragma once

// A command after --, in which each {name} stands for a config axis.

#include <filesystem>
#include <set>
#include <string>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

using CommandLine = std::vector<std::string>;

/// Each name in braces, once. {{name}} is the text {name}, and ${name} is left to a shell unless `axes` has that name.
std::vector<std::string> placeholders(const CommandLine& command, const std::vector<std::string>& axes);

/// With the config's values in place. An argument that is only an empty value is left out.
CommandLine filled(const CommandLine& command, const Settings& config);

/// As it is typed into a POSIX shell.
std::string shell_text(const CommandLine& command);

/// The file name of the program itself, behind any launcher.
std::string program_name(const CommandLine& command);

/// That program, after those that start it, as found on the path.
std::vector<std::filesystem::path> programs_started_by(const CommandLine& command);

/// What comes before that program, if it has a launcher; else empty.
CommandLine launch_line_of(const CommandLine& command);

/// Whether an argument is the name of something that starts ranks.
bool has_launcher(const CommandLine& command);

/// The arguments that are programs, as found on the path.
std::vector<std::filesystem::path> programs_in(const CommandLine& command);

/// Of those, so that a new build is told from the last.
std::string digest_of_programs(const CommandLine& command);

/// The files that the words of these arguments name, and that have changed since `reference` was last written.
struct ChangedFiles {
  std::set<std::string> programs;
  std::set<std::string> others;
};
ChangedFiles files_changed_since(const std::filesystem::path& reference, const std::set<std::string>& arguments);

}  // namespace teamtune
