#pragma once

// teamtune's libraries hold no compiled Kokkos. The program compiles kokkos_backend.hpp with its own, and so hands them
// what is declared here.

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace teamtune {

/// The default execution space. Its name is empty in a program that has no Kokkos.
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
  std::string compiler{};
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

/// In place of the name of a GPU that gives none.
inline std::string unnamed_device(std::string_view back_end) { return "unnamed " + std::string(back_end) + " device"; }

namespace detail {

/// What Kokkos is to call for each allocation. For a View, the address is that of its header.
struct AllocationWatch {
  void (*made)(const char* label, const void* address, std::size_t bytes, bool on_host);
  void (*freed)(const char* label, const void* address);
};

struct GpuMemory {
  std::size_t cache_bytes = 0;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
};

/// As it stands, this is a program without Kokkos.
class BackendCalls {
 public:
  virtual ~BackendCalls() = default;

  /// Returns a flag that Kokkos does not take, and has then not started it.
  virtual std::string start(const std::vector<std::string>& /*flags*/) const { return {}; }
  virtual void stop() const {}
  virtual bool is_running() const { return false; }
  /// Before Kokkos runs, this has one thread and no GPU.
  virtual Backend describe() const { return {}; }
  virtual GpuMemory gpu_memory() const { return {}; }

  virtual void fence() const {}
  /// Why the GPU has refused a launch since the last call, which Kokkos does not report; empty if it has not.
  virtual std::string take_refused_launch() const { return {}; }

  /// Whether the GPU's driver has allocated the memory at this address, which may be any number.
  virtual bool is_gpu_memory(const void* /*address*/) const { return false; }

  /// Whether this thread is running an item of some kernel.
  virtual bool is_inside_kernel() const { return false; }
  /// False on a thread whose launches Kokkos runs on that thread alone, and whose reductions it refuses.
  virtual bool can_launch_here() const { return true; }
  /// Calls `step` once on each host thread, with the thread's number.
  virtual void on_each_host_thread(const std::function<void(int)>& step) const { step(0); }
  /// The CPUs of each of OpenMP's places in turn; empty when it binds no threads.
  virtual std::vector<int> openmp_places() const { return {}; }

  virtual void watch_allocations(const AllocationWatch& /*watch*/) const {}
  /// False also when a Kokkos tool has taken over.
  virtual bool is_watching_allocations() const { return false; }
  virtual std::size_t view_header_bytes() const { return 0; }
};

/// Takes the calls, which must never be destroyed. Returns true, for a static variable to hold.
bool connect(const BackendCalls& calls);

}  // namespace detail
}  // namespace teamtune
