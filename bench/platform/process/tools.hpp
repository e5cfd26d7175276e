#pragma once

// How the libraries of bench/tool get into a program.

#include <filesystem>
#include <string>
#include <vector>

#include "platform/node/run_rules.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

/// Throws InputError when this environment or the command loads a Kokkos tool, whose one place `purpose` needs.
void require_no_own_tool(const std::vector<std::string>& command, const std::string& purpose);

/// The CMake script that instruments a project, where it was built or installed.
std::filesystem::path instrument_script();

// Each of these throws RunError when a library is not where it was built or installed.

/// For counting kernels into a folder, and for a profile all else that it shows.
Variables counting_variables(const std::filesystem::path& folder, bool is_profile);

/// By its name in bench/tool, as in "view".
void require_tool(const std::string& name);
/// Adds it to whatever the variables or our own environment preload.
void preload(Variables& variables, const std::string& tool);

std::filesystem::path agent_program();

/// What `send_along` takes.
struct Delivery {
  Variables variables{};
  RunRules rules{};
};

/// Has the variables and the rules get to every process of the command, on whichever host. Returns the command to
/// start.
CommandLine send_along(CommandLine command, Variables& variables, const RunRules& rules);

/// Rules that send along each variable which the command sets to a {name}.
RunRules tuned_variables(const CommandLine& command);

}  // namespace teamtune
