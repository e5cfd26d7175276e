#pragma once

// All in this header, since the libraries that are loaded into a program link nothing of ours, and some no C++ library.

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <string_view>

namespace teamtune {

struct LaunchedAs {
  int rank = 0;
  /// Where the launcher does not say, the fewest that there can be.
  int size = 1;
  bool is_size_known = true;
  /// Its place among the ranks of its node, and their number; negative and zero where the launcher does not say.
  int rank_on_node = -1;
  int size_on_node = 0;
  /// The same for all its ranks. It tells most launches from others.
  const char* launch = "";

  bool may_have_others() const { return size > 1 || !is_size_known; }
};

namespace launch {

/// A launcher's variables. `mark` tells it from others that use the same names.
struct Names {
  const char* mark;
  const char* rank;
  const char* size = "";
  const char* size_on_node = "";
  const char* rank_on_node = "";
  /// The launch's id, or without one, any text.
  const char* launch = "";
};

/// These may be started inside a Slurm step, and their ranks then have the step's variables too.
inline constexpr auto nested = std::to_array<Names>({
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "PMIX_NAMESPACE"},
    {"PMI_ID", "PMI_ID", "", "MPI_LOCALNRANKS", "MPI_LOCALRANKID", "hydra"},
    {"MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", "MPI_LOCALRANKID", "hydra"},
    {"PALS_RANKID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_SIZE", "PALS_LOCAL_RANKID", "PALS_APID"},
    {"PRTE_LAUNCHED", "PMIX_RANK"},
});

/// SLURM_PROCID alone is also set in a batch script, which no launcher started; the step's size is not. Slurm's list of
/// tasks a node starts with the first node's.
inline constexpr auto outermost = std::to_array<Names>({
    {"PMI_SIZE", "PMI_RANK", "PMI_SIZE", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID", "SLURM_STEP_ID"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID",
     "SLURM_STEP_ID"},
    {"PMIX_RANK", "PMIX_RANK"},
});

inline int number_in(const char* variable, int otherwise = 0) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::atoi(value) : otherwise;
}

inline std::optional<LaunchedAs> first_of(std::span<const Names> launchers) {
  for (const Names& names : launchers) {
    if (std::getenv(names.mark) == nullptr || std::getenv(names.rank) == nullptr) continue;
    const int rank = number_in(names.rank);
    const int size = number_in(names.size);
    const int size_on_node = number_in(names.size_on_node);
    return LaunchedAs{.rank = rank,
                      .size = size > 0 ? std::max(size, rank + 1) : std::max(size_on_node, rank + 1),
                      .is_size_known = size > 0,
                      .rank_on_node = number_in(names.rank_on_node, -1),
                      .size_on_node = size_on_node,
                      .launch = std::getenv(names.launch) != nullptr ? std::getenv(names.launch) : names.launch};
  }
  return std::nullopt;
}

/// A shell under `srun --pty` or `salloc` is itself a task of a step, and hands a rank's variables to each command that
/// is typed into it. Unlike a wrapper script, it gives that command a process group of its own.
inline bool is_typed_in_slurm_step() {
  if (std::getenv("SLURM_PTY_PORT") == nullptr) return false;
  const pid_t task = number_in("SLURM_TASK_PID");
  const pid_t group = task > 0 ? ::getpgid(task) : -1;
  if (group == ::getpgrp()) return false;
  // The steps that such a shell starts inherit SLURM_PTY_PORT, but their tasks have no terminal.
  std::array<char, 64> input{};
  std::array<char, 32> link{};
  std::snprintf(link.data(), link.size(), "/proc/%d/fd/0", task);
  return ::readlink(link.data(), input.data(), input.size() - 1) < 0 ||
         std::string_view(input.data()).starts_with("/dev/pts/");
}

}  // namespace launch

struct HostName : utsname {
  HostName() : utsname() { ::uname(this); }
  std::string_view view() const { return nodename; }
};

inline bool is_in_slurm_step() { return launch::number_in("SLURM_STEP_NUM_TASKS") > 0; }

/// What a launcher has told this process, before MPI starts; none when no launcher started it.
inline std::optional<LaunchedAs> launched_as() {
  if (const auto launched = launch::first_of(launch::nested)) return launched;
  return launch::is_typed_in_slurm_step() ? std::nullopt : launch::first_of(launch::outermost);
}

}  // namespace teamtune
