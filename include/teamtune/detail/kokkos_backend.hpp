#pragma once

// BackendCalls, compiled by the program against its own Kokkos.

#include <cstdint>
#include <string_view>
#include <teamtune/detail/gpu.hpp>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace teamtune::detail {

class KokkosBackend final : public BackendCalls {
 public:
  static const BackendCalls& get() {
    static const auto* const calls = new KokkosBackend;
    return *calls;
  }

  std::string start(const std::vector<std::string>& flags) const override {
    std::vector<std::string> arguments{"teamtune"};
    for (const std::string& flag : flags) {
      const std::string name = flag.substr(0, flag.find('='));
      const bool names_threads = name == "--kokkos-num-threads" || name == "--kokkos-threads";
      const char* threads = KOKKOS_VERSION >= 30700 ? "--kokkos-num-threads" : "--kokkos-threads";
      arguments.push_back(names_threads ? threads + flag.substr(name.size()) : flag);
    }
    // Before 3.7 Kokkos has no such flag, and no warnings of its own to repeat ours.
    if (KOKKOS_VERSION >= 30700) arguments.emplace_back("--kokkos-disable-warnings");
    auto argc = static_cast<int>(arguments.size());
    std::vector<char*> argv(argc + 1);
    for (int i = 0; i < argc; ++i) argv[i] = arguments[i].data();
    Kokkos::initialize(argc, argv.data());
    // Kokkos removes the flags that it knows.
    if (argc == 1) return {};
    Kokkos::finalize();
    return argv[1];
  }

  void stop() const override { Kokkos::finalize(); }
  bool is_running() const override { return Kokkos::is_initialized(); }

  Backend describe() const override {
    Backend backend;
    backend.name = ExecutionSpace::name();
    backend.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + '.' + std::to_string(KOKKOS_VERSION / 100 % 100) +
                             '.' + std::to_string(KOKKOS_VERSION % 100);
#ifdef __clang__
    backend.compiler = "Clang " __clang_version__;
#else
    backend.compiler = "GCC " __VERSION__;
#endif
#if defined(KOKKOS_ENABLE_DEBUG) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK) || !defined(__OPTIMIZE__)
    backend.debug = true;
#endif
    if (is_running()) add_device(backend);
    return backend;
  }

  GpuMemory gpu_memory() const override { return ask_gpu().memory; }
  void fence() const override { Kokkos::fence(); }
  std::string take_refused_launch() const override { return take_gpu_refusal(); }
  bool is_gpu_memory(const void* address) const override { return is_known_to_gpu(address); }

#ifdef _OPENMP
  bool is_inside_kernel() const override { return omp_in_parallel() != 0; }

  std::vector<int> openmp_places() const override {
    std::vector<int> cpus;
    for (int place = 0; omp_get_proc_bind() != omp_proc_bind_false && place < omp_get_num_places(); ++place) {
      const std::size_t known = cpus.size();
      cpus.resize(known + omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, cpus.data() + known);
    }
    return cpus;
  }
#endif

#if defined(KOKKOS_ENABLE_OPENMP) && defined(_OPENMP)
  void on_each_host_thread(const std::function<void(int)>& step) const override {
#pragma omp parallel
    step(omp_get_thread_num());
  }
#if KOKKOS_VERSION < 30700
  bool can_launch_here() const override { return !Kokkos::OpenMP::in_parallel(); }
#endif
#endif

  void watch_allocations(const AllocationWatch& watch) const override {
    watcher = watch;
    Kokkos::Tools::Experimental::set_allocate_data_callback(on_change<true>);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(on_change<false>);
  }
  bool is_watching_allocations() const override {
    const auto callbacks = Kokkos::Tools::Experimental::get_callbacks();
    return callbacks.allocate_data == on_change<true> && callbacks.deallocate_data == on_change<false>;
  }
  std::size_t view_header_bytes() const override { return sizeof(Kokkos::Impl::SharedAllocationHeader); }

  using AllocationCallback = void (*)(Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t);

  /// What to give Kokkos in place of a callback of the program's own, so that neither displaces the other.
  template <bool IsAllocation>
  static AllocationCallback chained(AllocationCallback own) {
    if (watcher.made == nullptr) return own;
    programs_callback<IsAllocation> = own;
    return on_change<IsAllocation>;
  }

 private:
  template <bool IsAllocation>
  static void on_change(Kokkos_Profiling_SpaceHandle space, const char* label, const void* address,
                        std::uint64_t bytes) {
    // The program's may pass the call on to the one that it has found in place, which is this.
    static thread_local bool is_inside = false;
    if (std::exchange(is_inside, true)) return;
    if (IsAllocation) watcher.made(label, address, bytes, std::string_view(space.name) == Kokkos::HostSpace::name());
    if (!IsAllocation) watcher.freed(label, address);
    if (programs_callback<IsAllocation> != nullptr) programs_callback<IsAllocation>(space, label, address, bytes);
    is_inside = false;
  }

  template <bool IsAllocation>
  static inline AllocationCallback programs_callback = nullptr;
  static inline AllocationWatch watcher{};
};

// One for each source file, since a program's shared libraries may each have a copy of ours.
[[maybe_unused]] static const bool has_backend = connect(KokkosBackend::get());

}  // namespace teamtune::detail
