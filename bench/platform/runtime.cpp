#include "platform/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string_view>
#include <teamtune/errors.hpp>
#include <teamtune/kokkos.hpp>

#include "platform/back_ends.hpp"
#include "platform/gpu.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace teamtune {
namespace {

using vendor::ask_gpu;

Backend build_of_kokkos() {
  Backend backend;
  backend.name = backend_name();
  backend.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + '.' + std::to_string(KOKKOS_VERSION / 100 % 100) +
                           '.' + std::to_string(KOKKOS_VERSION % 100);
#if defined(KOKKOS_ENABLE_DEBUG) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK) || !defined(__OPTIMIZE__)
  backend.debug = true;
#endif
  return backend;
}

Backend ask_backend() {
  using Policy = Kokkos::TeamPolicy<>;
  const vendor::Gpu gpu = ask_gpu();
  Backend backend = build_of_kokkos();
  backend.gpu = on_gpu && gpu.name.empty() ? unnamed_device(backend.name) : gpu.name;
  backend.gpu_id = gpu.id;
  backend.concurrency = ExecutionSpace().concurrency();
  backend.vector_length_max = on_gpu ? Policy::vector_length_max() : 1;
  backend.team_threads_max = on_gpu ? gpu.team_threads_max : backend.concurrency;
  backend.block_depth_max = gpu.block_depth_max;
  backend.scratch_max = {static_cast<std::size_t>(Policy::scratch_size_max(0)),
                         static_cast<std::size_t>(Policy::scratch_size_max(1))};
  backend.device_bytes = static_cast<double>(gpu.total_bytes);
  return backend;
}

// Reads rather than writes: dirty lines would be written back during the timed launch.
struct ReadAll {
  Kokkos::View<const std::uint64_t*> words;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum) const { sum += words(i); }
};

struct Multiply {
  std::int64_t steps;

  KOKKOS_FUNCTION void operator()(int thread) const {
    double value = thread;
    for (std::int64_t step = 0; step < steps; ++step) value = (value * 0.5) + 1;
    // Never true, but the compiler cannot know, and so keeps the loop.
    if (value < 0) Kokkos::abort("negative");
  }
};

AllocationWatch allocation_watch{};

void on_allocation(Kokkos_Profiling_SpaceHandle space, const char* label, const void* address, std::uint64_t bytes) {
  allocation_watch.made(label, address, bytes, std::string_view(space.name) == Kokkos::HostSpace::name());
}

void on_deallocation(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* address,
                     std::uint64_t /*bytes*/) {
  allocation_watch.freed(label, address);
}

}  // namespace

Runtime::Runtime(std::vector<std::string> kokkos_flags, int threads) {
  if (threads > 0) {
    kokkos_flags.insert(kokkos_flags.begin(), detail::threads_flag + std::to_string(threads));
    // Old Kokkos refuses a flag that differs from this.
    ::unsetenv("KOKKOS_NUM_THREADS");
  }
  kokkos_flags.insert(kokkos_flags.begin(), "teamtune");
  if (detail::quiet_flag != nullptr) kokkos_flags.emplace_back(detail::quiet_flag);
  // Says what is already so, which spares the user four lines a rank from old Kokkos. We have our own warning.
  if (openmp_cpus().empty()) ::setenv("OMP_PROC_BIND", "false", 0);
  for (std::string& flag : kokkos_flags) {
    const bool names_threads = flag.starts_with("--kokkos-num-threads=") || flag.starts_with("--kokkos-threads=");
    if (names_threads) flag = detail::threads_flag + flag.substr(flag.find('=') + 1);
  }
  int argc = static_cast<int>(kokkos_flags.size());
  std::vector<char*> argv(argc + 1);
  std::transform(kokkos_flags.begin(), kokkos_flags.end(), argv.begin(), [](std::string& flag) { return flag.data(); });
  Kokkos::initialize(argc, argv.data());
  // Kokkos removes the flags that it knows.
  if (argc > 1) {
    Kokkos::finalize();
    throw InputError(std::string("this Kokkos does not take ") + argv[1]);
  }
}

Runtime::~Runtime() { Kokkos::finalize(); }

const Backend& backend() {
  static std::atomic<bool> is_known = false;
  if (!is_known && !is_kokkos_running()) {
    static const Backend unstarted = build_of_kokkos();
    return unstarted;
  }
  static const Backend known = ask_backend();
  if (!is_known) is_known = true;
  return known;
}

bool is_kokkos_running() { return Kokkos::is_initialized(); }

bool is_inside_kernel() {
#ifdef _OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

bool can_launch_here() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 30700
  return !Kokkos::OpenMP::in_parallel();
#else
  return true;
#endif
}

std::string backend_name() { return ExecutionSpace::name(); }

void fence() { Kokkos::fence(); }

double free_device_bytes() { return static_cast<double>(ask_gpu().free_bytes); }

void require_healthy_device() {
  try {
    Kokkos::fence();
  } catch (const std::exception& error) {
    Kokkos::abort(error.what());
  }
}

std::string take_refused_launch() { return vendor::take_refused_launch(); }

std::function<void()> make_cache_flush(std::size_t host_cache_bytes) {
  // Four times over, because replacement is not strictly by age.
  const std::size_t bytes = 4 * (on_gpu ? ask_gpu().cache_bytes : host_cache_bytes);
  const auto words = uninitialized<Kokkos::View<std::uint64_t*>>("teamtune::flush", bytes / sizeof(std::uint64_t));
  Kokkos::deep_copy(words, 1);
  return [words] {
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce("teamtune::flush", words.size(), ReadAll{words}, sum);
  };
}

void keep_busy(std::int64_t steps) { Kokkos::parallel_for("teamtune::busy", backend().concurrency, Multiply{steps}); }

void watch_allocations(const AllocationWatch& watch) {
  if (Kokkos::is_initialized()) return;
  allocation_watch = watch;
  Kokkos::Tools::Experimental::set_allocate_data_callback(on_allocation);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(on_deallocation);
}

bool is_watching_allocations() { return Kokkos::Tools::Experimental::get_callbacks().allocate_data == on_allocation; }

std::size_t view_header_bytes() { return sizeof(Kokkos::Impl::SharedAllocationHeader); }

void on_each_host_thread(const std::function<void(int)>& step) {
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel
  step(omp_get_thread_num());
#else
  step(0);
#endif
}

std::vector<int> openmp_cpus() {
  std::vector<int> cpus;
#ifdef _OPENMP
  if (omp_get_proc_bind() == omp_proc_bind_false) return cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = cpus.size();
    cpus.resize(known + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data() + known);
  }
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
#endif
  return cpus;
}

}  // namespace teamtune
