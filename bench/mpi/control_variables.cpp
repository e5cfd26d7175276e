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

}  // namespace

bool has_control_variable(const std::string& name) {
  start_tool_interface();
  int index = 0;
  return MPI_T_cvar_get_index(name.c_str(), &index) == MPI_SUCCESS;
}

std::vector<std::string> control_variable_names() {
  start_tool_interface();
  const int count = from_mpi<int>(MPI_T_cvar_get_num);
  std::vector<std::string> names(count);
  for (int index = 0; index < count; ++index) names[index] = info_of(index).name.data();
  return names;
}

ControlVariable::ControlVariable(const std::string& name) : name_(name) {
  start_tool_interface();
  if (MPI_T_cvar_get_index(name.c_str(), &index_) != MPI_SUCCESS ||
      MPI_T_cvar_handle_alloc(index_, nullptr, &handle_, &count_) != MPI_SUCCESS) {
    throw InputError(fmt::format("{} has no control variable {}", mpi_library(), name));
  }
}

ControlVariable::~ControlVariable() { MPI_T_cvar_handle_free(&handle_); }

// Open MPI writes one byte for a truth value, and the others stay zero.
int ControlVariable::read() const { return from_mpi<int>(MPI_T_cvar_read, handle_); }

void ControlVariable::write(int value) const { check_mpi(MPI_T_cvar_write(handle_, &value)); }

std::string ControlVariable::text() const {
  // MPICH reports a text's default, even when the environment has given it another under one of these prefixes.
  if (constexpr std::string_view ours = "MPIR_CVAR_"; name_.starts_with(ours)) {
    for (const char* prefix : {"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_"}) {
      if (const char* given = std::getenv((prefix + name_.substr(ours.size())).c_str())) return given;
    }
  }
  // Open MPI copies a whole path, whatever length it has reported.
  std::vector<char> value(count_ + PATH_MAX);
  check_mpi(MPI_T_cvar_read(handle_, value.data()));
  return value.data();
}

std::string ControlVariable::description() const { return info_of(index_).description.data(); }

std::vector<std::pair<std::string, int>> ControlVariable::choices() const {
  MPI_T_enum all = info_of(index_).choices;
  int count = 0;
  int no_name = 0;
  if (all != MPI_T_ENUM_NULL) check_mpi(MPI_T_enum_get_info(all, &count, nullptr, &no_name));
  std::vector<std::pair<std::string, int>> items(count);
  for (int i = 0; auto& [name, value] : items) {
    std::array<char, 256> text{};
    int length = text.size();
    check_mpi(MPI_T_enum_get_item(all, i++, &value, text.data(), &length));
    name = text.data();
  }
  return items;
}

void Overrides::add(const std::string& name, int value) {
  if (!has_control_variable(name)) return;
  variables_.emplace_back(name);
  values_.push_back(value);
}

Overrides::Scope::Scope(const Overrides& overrides) : overrides_(overrides) {
  for (const ControlVariable& variable : overrides.variables_) {
    earlier_.push_back(variable.read());
    variable.write(overrides.values_[earlier_.size() - 1]);
  }
}

Overrides::Scope::~Scope() {
  for (std::size_t i = 0; i < earlier_.size(); ++i) overrides_.variables_[i].write(earlier_[i]);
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
