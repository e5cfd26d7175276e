#include "kinds/exchange/algorithm.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process.hpp"
#include "platform/world.hpp"

namespace teamtune {
namespace {

// Above any status that a failing process gives of its own accord.
constexpr int first_number_status = 16;

std::optional<int> ask_new_process(const std::string& variable, const std::string& name) {
  std::array<std::string, 3> arguments{own_executable(), "--report-variable", variable};
  std::array<std::string, 2> settings{variable + '=' + name, "LD_LIBRARY_PATH=" + environment("LD_LIBRARY_PATH")};
  const std::array<char*, 4> argv{arguments[0].data(), arguments[1].data(), arguments[2].data(), nullptr};
  const std::array<char*, 3> envp{settings[0].data(), settings[1].data(), nullptr};
  pid_t child = 0;
  int status = 0;
  if (::posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), envp.data()) != 0 ||
      ::waitpid(child, &status, 0) != child) {
    throw RunError("cannot start a process to ask MPI about its algorithms");
  }
  // Zero is "auto", which is also what an ignored name leaves.
  if (!WIFEXITED(status) || WEXITSTATUS(status) <= first_number_status) return std::nullopt;
  return WEXITSTATUS(status) - first_number_status;
}

}  // namespace

std::string algorithm_variable(const std::string& collective, bool blocking) {
  std::string name = fmt::format("MPIR_CVAR_{}{}_INTRA_ALGORITHM", blocking ? "" : "I", collective);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

std::optional<int> algorithm_number(const std::string& variable, const std::string& name) {
  static std::map<std::pair<std::string, std::string>, std::optional<int>> known;
  if (!known.contains({variable, name})) known[{variable, name}] = ask_new_process(variable, name);
  return known.at({variable, name});
}

int report_variable(const std::string& variable) {
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  const int null = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
  ::dup2(null, STDOUT_FILENO);
  ::dup2(null, STDERR_FILENO);
  return first_number_status + ControlVariable(variable).read();
}

void require_algorithm(const std::string& collective, const std::string& name) {
  if (name == "auto" || algorithm_number(algorithm_variable(collective, true), name) ||
      algorithm_number(algorithm_variable(collective, false), name))
    return;
  const std::string library = mpi_library();
  throw InputError(
      fmt::format("axis algorithm: {} has no {} algorithm '{}'; {}", library, collective, name,
                  library.find("MPICH") == std::string::npos
                      ? "this axis needs MPICH"
                      : fmt::format("mpivars lists them under {} and {}", algorithm_variable(collective, true),
                                    algorithm_variable(collective, false))));
}

ControlVariable::ControlVariable(const std::string& name) {
  // Never finalised: MPICH cannot start its tool interface a second time.
  [[maybe_unused]] static const int started = [] {
    int provided = 0;
    return MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided);
  }();
  int index = 0;
  int count = 0;
  if (MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS ||
      MPI_T_cvar_handle_alloc(index, nullptr, &handle_, &count) != MPI_SUCCESS) {
    throw InputError(fmt::format("{} has no control variable {}", mpi_library(), name));
  }
}

ControlVariable::~ControlVariable() { MPI_T_cvar_handle_free(&handle_); }

int ControlVariable::read() const {
  int value = 0;
  check_mpi(MPI_T_cvar_read(handle_, &value));
  return value;
}

void ControlVariable::write(int value) const { check_mpi(MPI_T_cvar_write(handle_, &value)); }

}  // namespace teamtune
