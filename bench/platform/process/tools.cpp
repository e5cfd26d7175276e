#include "platform/process/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process/configured.hpp"
#include "platform/process/counters.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

std::filesystem::path tool_library(const std::string& name) {
  const std::string file = "libteamtune_" + name + ".so";
  const auto here = std::filesystem::path(own_executable()).parent_path();
  for (const auto& folder : {here / built_tool_folder, here / relative_tool_folder, {installed_tool_folder}}) {
    if (std::filesystem::exists(folder / file)) return std::filesystem::canonical(folder) / file;
  }
  throw RunError(fmt::format("there is no {} in {}; run the teamtune that was installed with it", file,
                             (here / relative_tool_folder).lexically_normal().string()));
}

// Ours come last, so that the user's own preloaded libraries keep their place.
void extend(Variables& variables, const std::string& name, const std::string& value) {
  auto variable = std::ranges::find(variables, name, &Variables::value_type::first);
  if (variable == variables.end()) variable = variables.emplace(variable, name, environment(name.c_str()));
  if (variable->second.find(value) == std::string::npos)
    variable->second += variable->second.empty() ? value : ':' + value;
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

Preloaded preloaded_tool(const std::string& name) {
  const std::filesystem::path library = tool_library(name);
  const std::string folder = library.parent_path();
  if (folder.find_first_of(":;") != std::string::npos)
    throw RunError(fmt::format("no program can load a library from {}, whose name has a : or a ;", folder));
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  if (folder.find(' ') != std::string::npos) return {.name = library.filename(), .folder = folder};
  return {.name = library, .folder = {}};
}

void preload(Variables& variables, const std::string& tool) {
  const Preloaded library = preloaded_tool(tool);
  if (!library.folder.empty()) extend(variables, "LD_LIBRARY_PATH", library.folder);
  extend(variables, "LD_PRELOAD", library.name);
  // AddressSanitizer otherwise refuses to start behind a preloaded library.
  extend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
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

Variables counting_variables(const std::filesystem::path& folder, bool with_mpi) {
  Variables variables;
  preload(variables, "preload");
  if (with_mpi) preload(variables, "mpi");
  variables.emplace_back("KOKKOS_TOOLS_LIBS", tool_library("kokkos"));
  variables.emplace_back(counters::folder_variable, folder);
  return variables;
}

}  // namespace teamtune
