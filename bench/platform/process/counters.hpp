#pragma once

// The file in which the libraries of bench/tool count for the processes of one node. Each process maps its own blocks
// into memory, so that counting costs no system call and whatever ends the process loses nothing.

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace teamtune::counters {

/// Names the folder for the files, and so turns counting on.
inline constexpr const char* folder_variable = "TEAMTUNE_TALLIES";
/// Names the Kokkos tool, and turns on what only a profile needs: fences, memory, and the ways of launching.
inline constexpr const char* profiler_variable = "TEAMTUNE_PROFILER";

/// A file is a run of blocks, and a block a run of rows. Each is followed by its name, and some then by their
/// details. A row of size zero ends the block, and its first row has its rank.
inline constexpr std::size_t block_bytes = 16U << 10U;
inline constexpr std::size_t longest_name = 8U << 10U;
/// Between the parts of a name.
inline constexpr char separator = '\x1f';

enum class Kind : std::uint16_t {
  /// The name is KEY=VALUE.
  fact,
  kernel,
  reduction,
  scan,
  region,
  section,
  /// The name's parts are the source's memory space, the destination's, and then their labels.
  copy,
  fence,
  /// An MPI call at one size. For one that starts or completes a request, the name's parts are the call that made the
  /// request, and then its own.
  call,
  /// The same for all sizes up to a power of two.
  rounded_call,
  /// The time for which Kokkos did not tell of the events that the name stands for. `least` is when that began.
  unseen,
  /// Those launches of a kernel that are alike but for their sizes. The name is their site's description, if any.
  /// `first` is the kernel's, and `second` the id of its name. Its details are a Way.
  way,
  /// A memory space of one process, and the allocations in it that have one label. They share a `first` of their own,
  /// and their details are a Held.
  space,
  views,
};

/// How the ranks in an MPI call depend on each other.
enum class Pattern : std::uint8_t {
  /// It sets MPI up, or ends it.
  lifetime,
  /// It waits for no rank, or its waiting cannot be told from its work.
  local,
  send,
  receive,
  /// The ranks have different amounts to move, or wait only for their neighbours.
  uneven,
  /// The data goes from one rank to all, or from all to one: along a tree, or in the worst case one rank at a time.
  tree,
  chain,
  /// No rank can leave before the last has come.
  synchronising,
};

struct Row {
  /// With all that follows it. It is written last.
  std::uint32_t size;
  Kind kind;
  Pattern pattern;
  /// Whether a region or section was still open when the program ended.
  bool was_left_open;
  /// Of a call: one rank's bytes, and the ranks of its communicator. Of a kernel whose name may be another's too,
  /// `first` is the place in the program's code that launches it.
  std::int64_t first;
  std::int64_t second;
  /// How often it was begun, and how many of those were timed. A run of MPI tests, up to the one that succeeds, is
  /// timed as one call.
  std::int64_t count;
  std::int64_t timed;
  /// The launches that `seconds` covers. One that was not timed counts as the next that is.
  std::int64_t covered;
  /// How often a region was entered while it was open.
  std::int64_t nested;
  /// All that was copied; or that the requests had which a call completed.
  std::int64_t bytes;
  /// A call has these in place of seconds, as they are quicker to add: in all, and up to the end of the last timed
  /// call.
  std::int64_t ticks;
  std::int64_t timed_ticks;
  double tick_seconds;
  std::int32_t samples;
  std::int32_t sample_level;
  double seconds;
  double squares;
  double least;
  double most;
  double latest;
  /// Since when it has been under way, in seconds of the calendar's clock; zero when it is not.
  double opened_at;

  void cover(std::int64_t launches, double seconds_each) {
    covered += launches;
    seconds += static_cast<double>(launches) * seconds_each;
    squares += static_cast<double>(launches) * seconds_each * seconds_each;
  }
  /// One that was timed, and stands for so many launches.
  void add_time(double own_seconds, std::int64_t launches) {
    cover(launches, own_seconds);
    least = timed++ == 0 ? own_seconds : std::min(least, own_seconds);
    most = std::max(most, own_seconds);
  }
  std::int64_t uncovered() const { return std::max<std::int64_t>(0, count - nested - covered); }
};

/// The ticks of one call out of each run of 2 to the power of `sample_level` calls. When they are full, one of every
/// two is kept, and the level goes up.
using Samples = std::array<float, 128>;

/// Of the two runs of the level below that make up this run, the one whose sample it keeps. It is the same on every
/// rank, yet follows no pattern that a program's calls might have too. The very first call is always kept.
constexpr std::int64_t kept_half(std::int64_t level, std::int64_t run) {
  std::uint64_t mixed =
      static_cast<std::uint64_t>(run) * static_cast<std::uint64_t>((2 * level) + 1) * 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 31U)) * 0xbf58476d1ce4e5b9U;
  return (2 * run) + static_cast<std::int64_t>(mixed >> 63U);
}

/// The number of the call that is kept for a run.
constexpr std::int64_t sampled_call(std::int64_t level, std::int64_t run) {
  for (; level > 0; --level) run = kept_half(level, run);
  return run;
}

constexpr bool has_samples(Pattern pattern) { return pattern > Pattern::local; }

/// What a launch takes of a GPU. All zero when that is not known.
struct GpuUse {
  /// Of one thread.
  std::int32_t registers;
  std::int32_t block_threads;
  /// The share of a multiprocessor's warps that its blocks can fill.
  double occupancy;

  auto operator<=>(const GpuUse&) const = default;
};

/// The smallest and the largest of some launches, which are the same only if all are. Without a rank there were none.
struct Sizes {
  using Extents = std::array<std::int64_t, 6>;

  std::int32_t rank;
  Extents least;
  Extents most;

  void add(const Sizes& more) {
    if (rank == 0) *this = more;
    if (more.least != least && order_of(more.least) < order_of(least)) least = more.least;
    if (more.most != most && order_of(more.most) > order_of(most)) most = more.most;
  }
  std::tuple<double, Extents> order_of(const Extents& extents) const {
    double items = 1;
    for (int i = 0; i < std::min<int>(rank, extents.size()); ++i) items *= static_cast<double>(extents.at(i));
    return {items, extents};
  }
};

struct Way {
  GpuUse gpu;
  Sizes sizes;
};
/// Of one kernel in one process. Further ones are not told apart.
inline constexpr std::size_t most_ways = 256;

constexpr std::int64_t name_id(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) hash = ((hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U) + 1;
  return static_cast<std::int64_t>(hash);
}

struct Amount {
  std::int64_t bytes;
  std::int64_t count;
};

/// A new peak changes only the space's row. A label's row keeps what it had at that peak when it next changes.
struct Held {
  Amount now;
  Amount at_peak;
  /// How many peaks the space has had; for a label, up to its last change.
  std::int64_t peaks;

  /// Of a label: what it had at the last of so many peaks.
  Amount at(std::int64_t space_peaks) const { return peaks == space_peaks ? at_peak : now; }
};

/// Those at the end of a row.
constexpr std::size_t details_bytes(Kind kind, Pattern pattern) {
  if (kind == Kind::way) return sizeof(Way);
  if (kind == Kind::space || kind == Kind::views) return sizeof(Held);
  return has_samples(pattern) ? sizeof(Samples) : 0;
}

/// Where launches go once a process has this many different names.
inline constexpr std::size_t most_names = 10'000;
inline constexpr const char* other_names = "(all other names)";

inline constexpr const char* rank_fact = "rank";
inline constexpr const char* ranks_fact = "ranks";
inline constexpr const char* host_fact = "host";
inline constexpr const char* cpu_fact = "cpu";
inline constexpr const char* kokkos_fact = "kokkos";
inline constexpr const char* unknown_version = "unknown";
/// Kokkos declares a number under a key that starts so for each compiler that built it. The fact has that key.
inline constexpr const char* compiler_facts = "KOKKOS_COMPILER_";
inline constexpr const char* backend_fact = "backend";
inline constexpr const char* threads_fact = "threads";
inline constexpr const char* gpu_fact = "gpu";
inline constexpr const char* mpi_fact = "mpi";
/// That a callback of the program's own has passed an event on to the Kokkos tool.
inline constexpr const char* forwarded_fact = "forwarded";
/// That a statically linked program has loaded the Kokkos tool.
inline constexpr const char* static_fact = "static";

}  // namespace teamtune::counters
