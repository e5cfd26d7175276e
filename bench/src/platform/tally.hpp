#pragma once

// The file in which a library of bench/tool counts for one process. It is mapped into memory, so that counting costs no
// system call and whatever ends the process loses nothing.

#include <cstddef>
#include <cstdint>

namespace teamtune::tally {

/// Names the folder for the files, and so turns counting on.
inline constexpr const char* folder_variable = "TEAMTUNE_TALLIES";

/// A file is a run of blocks, and a block a run of rows, each followed by its name. A row of size zero ends the block.
inline constexpr std::size_t block_bytes = 64U << 10U;
inline constexpr std::size_t longest_name = 8U << 10U;

enum class Kind : std::uint32_t {
  /// The name is KEY=VALUE.
  fact,
  kernel,
  reduction,
  scan,
  region,
  /// An MPI call at one size.
  call,
  /// The same for all sizes up to a power of two.
  rounded_call,
};

struct Row {
  /// With its name and padding. It is written last.
  std::uint32_t size;
  Kind kind;
  /// Of a call: one rank's bytes, and the ranks of its communicator.
  std::int64_t first;
  std::int64_t second;
  /// How often it was begun, and how many of those were timed.
  std::int64_t count;
  std::int64_t timed;
  /// The launches that `seconds` covers. One that was not timed counts as the next that is.
  std::int64_t covered;
  double seconds;
  double squares;
  double least;
  double most;
  double latest;
};

/// Where launches go once a process has this many different names.
inline constexpr std::size_t most_names = 10'000;
inline constexpr const char* other_names = "(all other names)";

inline constexpr const char* rank_fact = "rank";
inline constexpr const char* ranks_fact = "ranks";
inline constexpr const char* kokkos_fact = "kokkos";
inline constexpr const char* backend_fact = "backend";
inline constexpr const char* threads_fact = "threads";
inline constexpr const char* gpu_fact = "gpu";
inline constexpr const char* mpi_fact = "mpi";

}  // namespace teamtune::tally
