#include "platform/process/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>

#include "platform/host.hpp"
#include "platform/process/configured.hpp"
#include "platform/process/counters.hpp"
#include "support/files.hpp"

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

Preloaded preloaded_tool(const std::string& name) {
  const std::filesystem::path library = tool_library(name);
  const std::string folder = library.parent_path();
  if (folder.find_first_of(":;") != std::string::npos)
    throw RunError(fmt::format("no program can load a library from {}, whose name has a : or a ;", folder));
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  if (folder.find(' ') != std::string::npos) return {.name = library.filename(), .folder = folder};
  return {.name = library, .folder = {}};
}

void preload(Variables& variables, const Preloaded& library) {
  if (!library.folder.empty()) extend(variables, "LD_LIBRARY_PATH", library.folder);
  extend(variables, "LD_PRELOAD", library.name);
  // AddressSanitizer otherwise refuses to start behind a preloaded library.
  extend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

Variables preloading(const std::vector<std::string>& names) {
  Variables variables;
  for (const std::string& name : names) preload(variables, preloaded_tool(name));
  return variables;
}

// The setting by which this environment or the command loads a Kokkos tool of its own; empty when there is none.
std::string own_tool_of(const std::vector<std::string>& command) {
  for (const char* name : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    if (!environment(name).empty()) return name;
  }
  for (const std::string& argument : command) {
    for (const char* name : {"KOKKOS_TOOLS_LIBS=", "KOKKOS_PROFILE_LIBRARY=", "--kokkos-tools-lib"}) {
      if (argument.find(name) != std::string::npos) return printable(argument);
    }
  }
  return {};
}

}  // namespace

void require_no_own_tool(const std::vector<std::string>& command, const std::string& purpose) {
  if (const std::string setting = own_tool_of(command); !setting.empty())
    throw InputError(fmt::format("{} loads a Kokkos tool of your own, and Kokkos takes only one; leave it out to {}",
                                 setting, purpose));
}

Variables counting_variables(const std::filesystem::path& folder, bool with_mpi) {
  Variables variables = with_mpi ? preloading({"preload", "mpi"}) : preloading({"preload"});
  variables.emplace_back("KOKKOS_TOOLS_LIBS", tool_library("kokkos"));
  variables.emplace_back(counters::folder_variable, folder);
  return variables;
}

Variables one_writer_variables() {
  try {
    return preloading({"one_writer"});
  } catch (const RunError&) {
    return {};
  }
}

Preloaded view_library() { return preloaded_tool("view"); }

void preload_view(Variables& variables) { preload(variables, view_library()); }

ScratchFolder::ScratchFolder(const std::filesystem::path& prefix) {
  std::string name = std::filesystem::absolute(prefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw InputError(fmt::format("cannot create {}: {}", name, system_error_text()));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace teamtune
