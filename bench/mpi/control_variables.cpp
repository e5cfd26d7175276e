#include "mpi/control_variables.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <teamtune/errors.hpp>

#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/process.hpp"

namespace teamtune {
namespace {

// Never finalised: MPICH cannot start its tool interface a second time.
void start_tool_interface() {
  [[maybe_unused]] static const int started = [] {
    const AlgorithmsAllowed allowed;
    int provided = 0;
    return MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided);
  }();
}

struct VariableInfo {
  std::array<char, 256> name{};
  std::array<char, 8192> description{};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum choices = MPI_T_ENUM_NULL;
};

// Empty for a variable of a component that has been unloaded.
VariableInfo info_of(int index) {
  VariableInfo info;
  int name_length = info.name.size();
  int description_length = info.description.size();
  int unused = 0;
  MPI_T_cvar_get_info(index, info.name.data(), &name_length, &unused, &info.type, &info.choices,
                      info.description.data(), &description_length, &unused, &unused);
  return info;
}

std::optional<int> find_variable(const std::string& name) {
  start_tool_interface();
  int index = 0;
  return MPI_T_cvar_get_index(name.c_str(), &index) == MPI_SUCCESS ? std::optional(index) : std::nullopt;
}

struct OpenVariable {
  explicit OpenVariable(const std::string& name) : index(find_variable(name).value_or(-1)) {
    if (index < 0 || MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS)
      throw InputError(fmt::format("{} has no control variable {}", mpi_library(), name));
  }
  OpenVariable(const OpenVariable&) = delete;
  OpenVariable& operator=(const OpenVariable&) = delete;
  ~OpenVariable() { MPI_T_cvar_handle_free(&handle); }

  int index;
  int count = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
};

void write_variable(const std::string& name, int value) {
  check_mpi(MPI_T_cvar_write(OpenVariable(name).handle, &value));
}

}  // namespace

bool has_control_variable(const std::string& name) { return find_variable(name).has_value(); }

std::vector<std::string> control_variable_names() {
  start_tool_interface();
  std::vector<std::string> names(from_mpi<int>(MPI_T_cvar_get_num));
  for (int index = 0; std::string& name : names) name = info_of(index++).name.data();
  return names;
}

// Open MPI writes one byte for a truth value, and the others stay zero.
int control_number(const std::string& name) { return from_mpi<int>(MPI_T_cvar_read, OpenVariable(name).handle); }

std::string control_text(const std::string& name) {
  const OpenVariable variable(name);
  // MPICH reports a text's default, even when the environment has given it another under one of these prefixes.
  if (constexpr std::string_view ours = "MPIR_CVAR_"; name.starts_with(ours)) {
    for (const char* prefix : {"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_"}) {
      if (const char* given = std::getenv((prefix + name.substr(ours.size())).c_str())) return given;
    }
  }
  // Open MPI copies a whole path, whatever length it has reported.
  std::vector<char> value(variable.count + PATH_MAX);
  check_mpi(MPI_T_cvar_read(variable.handle, value.data()));
  return value.data();
}

std::string control_description(const std::string& name) {
  return info_of(OpenVariable(name).index).description.data();
}

std::vector<std::pair<std::string, int>> control_choices(const std::string& name) {
  MPI_T_enum all = info_of(OpenVariable(name).index).choices;
  int count = 0;
  int no_name = 0;
  if (all != MPI_T_ENUM_NULL) check_mpi(MPI_T_enum_get_info(all, &count, nullptr, &no_name));
  std::vector<std::pair<std::string, int>> items(count);
  for (int i = 0; auto& [choice, value] : items) {
    std::array<char, 256> text{};
    int length = text.size();
    check_mpi(MPI_T_enum_get_item(all, i++, &value, text.data(), &length));
    choice = text.data();
  }
  return items;
}

Overriding::Overriding(const Overrides& overrides) {
  for (const auto& [name, value] : overrides) {
    if (!has_control_variable(name)) continue;
    earlier_[name] = control_number(name);
    write_variable(name, value);
  }
}

Overriding::~Overriding() {
  for (const auto& [name, value] : earlier_) write_variable(name, value);
}

AlgorithmsAllowed::AlgorithmsAllowed() {
  const char* given = std::getenv(open_mpi_rules_switch);
  const std::string state = environment(open_mpi_rules_switch);
  if (!mpi_library().starts_with("Open MPI") || !(state.empty() || state == "0" || state == "false")) return;
  // Without the switch these do nothing, so the library's real default is without them.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string name(variable.substr(0, variable.find('=')));
    if (name.starts_with("OMPI_MCA_coll_tuned_") && (name.ends_with("_algorithm") || name.ends_with("_filename")))
      earlier_.emplace_back(name, variable.substr(name.size() + 1));
  }
  for (const auto& [name, value] : earlier_) ::unsetenv(name.c_str());
  earlier_.emplace_back(open_mpi_rules_switch, given != nullptr ? std::optional(state) : std::nullopt);
  ::setenv(open_mpi_rules_switch, "1", 1);
}

AlgorithmsAllowed::~AlgorithmsAllowed() {
  for (const auto& [name, value] : earlier_)
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
}

std::string mpi_library_path() {
  Dl_info place{};
  const void* function = ::dlsym(RTLD_DEFAULT, "PMPI_Init");
  return function != nullptr && ::dladdr(function, &place) != 0 ? place.dli_fname : own_executable();
}

}  // namespace teamtune
