#pragma once

#include <array>
#include <cstdlib>
#include <optional>
#include <utility>

namespace teamtune {

struct LaunchedAs {
  int rank = 0;
  int size = 1;
};

/// What a launcher has told this process, before MPI starts; none when no launcher started it.
inline std::optional<LaunchedAs> launched_as() {
  // SLURM_PROCID alone is also set in a batch script, which no launcher started; the step's size is not.
  static constexpr std::array<std::pair<const char*, const char*>, 3> names{
      {{"PMI_RANK", "PMI_SIZE"},
       {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank_name, size_name] : names) {
    const char* rank = std::getenv(rank_name);
    const char* size = std::getenv(size_name);
    if (rank != nullptr && size != nullptr && std::atoi(size) > 0)
      return LaunchedAs{.rank = std::atoi(rank), .size = std::atoi(size)};
  }
  return std::nullopt;
}

}  // namespace teamtune
