#include "platform/process/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

#include "platform/host.hpp"
#include "platform/process/command_line.hpp"
#include "support/launched.hpp"

namespace teamtune {
namespace {

void unset_variables(std::initializer_list<std::string_view> prefixes) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    // The user's own settings of the library stay.
    if (!variable.starts_with("PMIX_MCA_") &&
        std::ranges::any_of(prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); }))
      names.emplace_back(variable.substr(0, variable.find('=')));
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

// A new step would otherwise wait for the CPUs that ours holds idle.
void share_step() { ::setenv("SLURM_OVERLAP", "1", 0); }

}  // namespace

bool takes_ranks(const std::vector<std::string>& launcher) {
  return std::ranges::count(placeholders(launcher, {"ranks"}), "ranks") > 0;
}

bool is_lone_slurm_task() { return environment("SLURM_STEP_NUM_TASKS") == "1" && !launch::first_of(launch::nested); }

void forget_launcher() {
  unset_variables({"PMI_", "PMIX_", "PALS_", "HYDI_", "MPI_LOCAL", "PRTE_LAUNCHED", "SLURM_STEP", "SLURM_PTY_",
                   "OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix", "OMPI_COMM_WORLD_", "OMPI_APP_CTX",
                   "OMPI_UNIVERSE"});
}

void make_room_in_step() {
  if (!is_in_slurm_step()) return;
  share_step();
  if (!launched_as()) leave_launch();
}

void leave_launch() {
  if (is_in_slurm_step()) {
    share_step();
    // A new step would inherit our binding.
    unset_variables({"SLURM_CPU_BIND"});
  }
  if (is_in_slurm_step() || launched_as()) forget_launcher();
}

}  // namespace teamtune
