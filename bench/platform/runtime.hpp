#pragma once

// What the rest of teamtune needs from Kokkos, declared without it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace teamtune {

/// The default execution space.
struct Backend {
  std::string name;
  /// Empty on a CPU.
  std::string gpu;
  int concurrency = 1;
  int vector_length_max = 1;
  /// Team size times vector length.
  int team_threads_max = 1;
  /// The most threads along the last of a GPU block's three dimensions.
  int block_depth_max = 1;
  std::array<std::size_t, 2> scratch_max{};
  /// The GPU's memory; zero on a CPU.
  double device_bytes = 0;
  /// Tells this GPU from the node's others; empty where that cannot be done.
  std::string gpu_id{};
  std::string kokkos_version;
  bool debug = false;

  bool is_host() const { return gpu.empty(); }
  // Kokkos takes these on every back end, and ignores them on the others.
  bool heeds_launch_bounds() const { return name == "Cuda" || name == "HIP"; }
  bool heeds_occupancy() const { return name == "Cuda"; }
  /// SYCL makes a RangePolicy's chunk its work-group.
  bool has_chunks_as_blocks() const { return name == "SYCL"; }
  /// The others allocate level 1 scratch only for the teams that run at once.
  bool has_scratch_for_every_team() const { return name == "SYCL"; }
  /// Threads gives each thread its own token only from a pool that has some to spare. Other CPU back ends always do.
  bool needs_a_spare_token() const { return name == "Threads"; }
  /// A GPU holds too few blocks at once to fill itself with less than two warps in each.
  int fewest_useful_threads() const { return 2 * vector_length_max; }
};

/// Keeps Kokkos initialised.
class Runtime {
 public:
  /// Zero threads leaves their number to Kokkos.
  explicit Runtime(std::vector<std::string> kokkos_flags, int threads = 0);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

/// Before Kokkos runs, as in an application that only exchanges, this has one thread and no GPU.
const Backend& backend();
bool is_kokkos_running();
/// Whether this thread is running an item of some kernel.
bool is_inside_kernel();
/// False on a thread whose launches Kokkos runs on that thread alone, and whose reductions it refuses.
bool can_launch_here();
/// Needs no Runtime.
std::string backend_name();
void fence();
/// The GPU's free bytes; only for a GPU back end.
double free_device_bytes();
/// Aborts when an earlier fault has left the GPU unusable.
void require_healthy_device();

/// Why the GPU has refused a launch since the last call, which Kokkos does not report; empty if it has not.
std::string take_refused_launch();

/// A function that pushes everything out of the last-level cache, whose size on a CPU is `host_cache_bytes`.
std::function<void()> make_cache_flush(std::size_t host_cache_bytes);

/// Launches a kernel in which every thread does `steps` dependent multiplications and touches no memory.
void keep_busy(std::int64_t steps);

/// What Kokkos is to call for each allocation. For a View, the address is that of its header.
struct AllocationWatch {
  void (*made)(const char* label, const void* address, std::size_t bytes, bool on_host);
  void (*freed)(const char* label, const void* address);
};

/// Does nothing once Kokkos is initialised, when allocations have been missed.
void watch_allocations(const AllocationWatch& watch);
/// False also when a Kokkos tool has taken over.
bool is_watching_allocations();
std::size_t view_header_bytes();

/// Calls `step` once on each host thread, with the thread's number.
void on_each_host_thread(const std::function<void(int)>& step);

/// The CPUs that OpenMP binds its threads to; empty when it binds none. Needs no Runtime.
std::vector<int> openmp_cpus();

}  // namespace teamtune
