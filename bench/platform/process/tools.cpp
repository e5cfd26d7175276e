#include "platform/process/tools.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process/configured.hpp"
#include "platform/process/counters.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

constexpr std::string_view library_prefix = "libteamtune_";

std::filesystem::path tool_file(const std::string& file) {
  const auto here = std::filesystem::path(own_executable()).parent_path();
  for (const auto& folder : {here / built_tool_folder, here / relative_tool_folder, {installed_tool_folder}}) {
    if (std::filesystem::exists(folder / file)) return std::filesystem::canonical(folder) / file;
  }
  throw RunError(fmt::format("there is no {} in {}; run the teamtune that was installed with it", file,
                             (here / relative_tool_folder).lexically_normal().string()));
}

std::filesystem::path tool_library(const std::string& name) {
  return tool_file(fmt::format("{}{}.so", library_prefix, name));
}

// A library as LD_PRELOAD names it, and the folder that LD_LIBRARY_PATH then needs, if any.
struct Preloaded {
  std::string name;
  std::string folder;
};

Preloaded preloaded_tool(const std::string& name) {
  const std::filesystem::path library = tool_library(name);
  const std::string folder = library.parent_path();
  if (folder.find_first_of(":;") != std::string::npos)
    throw RunError(fmt::format("no program can load a library from {}, whose name has a : or a ;", folder));
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  if (folder.find(' ') != std::string::npos) return {.name = library.filename(), .folder = folder};
  return {.name = library, .folder = {}};
}

// Ours come last, so that the user's own preloaded libraries keep their place.
void extend(Variables& variables, const std::string& name, const std::string& value) {
  auto variable = std::ranges::find(variables, name, &Variables::value_type::first);
  if (variable == variables.end()) variable = variables.emplace(variable, name, environment(name.c_str()));
  if (variable->second.find(value) == std::string::npos)
    variable->second += variable->second.empty() ? value : ':' + value;
}

std::string own_libraries_in(const Variables& variables) {
  const auto set = std::ranges::find(variables, "LD_PRELOAD", &Variables::value_type::first);
  std::istringstream list(set != variables.end() ? set->second : environment("LD_PRELOAD"));
  std::vector<std::string> own;
  for (std::string library; std::getline(list, library, ':');) {
    if (std::filesystem::path(library).filename().native().starts_with(library_prefix)) own.push_back(library);
  }
  return fmt::to_string(fmt::join(own, ":"));
}

}  // namespace

std::filesystem::path instrument_script() {
  const auto here = std::filesystem::path(own_executable()).parent_path();
  for (const auto& folder : {here / "share/teamtune", here / relative_data_folder}) {
    if (std::filesystem::exists(folder / "instrument.cmake"))
      return std::filesystem::canonical(folder) / "instrument.cmake";
  }
  return std::filesystem::path(installed_data_folder) / "instrument.cmake";
}

void require_tool(const std::string& name) { preloaded_tool(name); }

void preload(Variables& variables, const std::string& tool) {
  const Preloaded library = preloaded_tool(tool);
  if (!library.folder.empty()) extend(variables, "LD_LIBRARY_PATH", library.folder);
  extend(variables, "LD_PRELOAD", library.name);
  // AddressSanitizer otherwise refuses to start behind a preloaded library.
  extend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

std::filesystem::path agent_program() { return tool_file(view::agent_name); }

CommandLine send_along(CommandLine command, Variables& variables, const RunRules& rules) {
  RunRules all = RunRules::inherited();
  const bool is_in_view = all.has(view::run_folder);
  all.add(rules);
  // The view sees to the lists of libraries by itself.
  for (const auto& [name, value] : variables) {
    if (!name.starts_with("LD_") && name != "ASAN_OPTIONS") all.add(view::carried_variable, name + '=' += value);
  }
  for (const char* name : {"TEAMTUNE_TABLE", "TEAMTUNE_STRICT", "TEAMTUNE_MPI_BUFFERS", "TEAMTUNE_MPI_RULES"})
    all.add(view::carried_variable, name);
  if (!is_in_view) {
    const char* tool = rules.has(view::run_folder) ? "view" : "courier";
    preload(variables, tool);
    const Preloaded library = preloaded_tool(tool);
    all.add(view::library_name, library.name);
    all.add(view::library_folder, library.folder);
    all.add(view::agent_program, agent_program());
  }
  all.add(view::preloads, own_libraries_in(variables));
  variables.emplace_back(view::rules_variable, all.text());
  // The library has to see srun start.
  if (std::filesystem::path(command.front()).filename() == "srun") command.insert(command.begin(), "/usr/bin/env");
  return command;
}

RunRules tuned_variables(const CommandLine& command) {
  RunRules rules;
  for (const std::string& argument : command) {
    std::istringstream words(argument);
    for (std::string word; words >> word;) {
      const std::string name = word.substr(0, word.find('='));
      const auto is_of_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
      if (!name.empty() && std::ranges::all_of(name, is_of_name) && !placeholders({word}, {}).empty())
        rules.add(view::carried_variable, name);
    }
  }
  return rules;
}

void require_no_own_tool(const std::vector<std::string>& command, const std::string& purpose) {
  const auto refuse = [&](const std::string& setting) {
    throw InputError(fmt::format("{} loads a Kokkos tool of your own, and Kokkos takes only one; leave it out to {}",
                                 printable(setting), purpose));
  };
  for (const char* name : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    if (!environment(name).empty()) refuse(name);
  }
  for (const std::string& argument : command) {
    for (const char* name : {"KOKKOS_TOOLS_LIBS=", "KOKKOS_PROFILE_LIBRARY=", "--kokkos-tools-lib"}) {
      if (argument.find(name) != std::string::npos) refuse(argument);
    }
  }
}

Variables counting_variables(const std::filesystem::path& folder, bool is_profile) {
  Variables variables;
  preload(variables, "preload");
  if (is_profile) {
    preload(variables, "mpi");
    preload(variables, "gpu");
    variables.emplace_back(counters::profiler_variable, tool_library("kokkos"));
  }
  variables.emplace_back("KOKKOS_TOOLS_LIBS", tool_library("kokkos"));
  variables.emplace_back(counters::folder_variable, folder);
  return variables;
}

}  // namespace teamtune
