#include "platform/launcher.hpp"

#include <algorithm>
#include <filesystem>

#include "platform/configured.hpp"
#include "platform/world.hpp"

namespace teamtune {

std::vector<std::string> launcher_for(std::vector<std::string> launcher, int ranks) {
  if (launcher.empty()) {
    // The one that came with the library we were built against, where that is still there.
    launcher = {std::filesystem::exists(built_mpiexec) ? built_mpiexec : "mpiexec", "-n", "{ranks}"};
    if (mpi_library().starts_with("Open MPI"))
      launcher.insert(launcher.end(), {"--oversubscribe", "--bind-to", "none"});
    // Later versions refuse this.
    if (mpi_library().starts_with("Open MPI v4")) launcher.emplace_back("--quiet");
  }
  std::ranges::replace(launcher, std::string("{ranks}"), std::to_string(ranks));
  return launcher;
}

}  // namespace teamtune
