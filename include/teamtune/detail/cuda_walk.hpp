#pragma once

// Walks under CUDA have kernels of their own. Kokkos lets no RangePolicy choose its block size, copies the functor and
// so each View's counter several times a launch, and joins a reduction's values through shared memory alone.

#include <teamtune/detail/gpu_loop.hpp>

namespace teamtune::detail {

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40200

/// Kokkos's `init`, `join` and `final` for the reduction. It has a copy of the functor only if those are the functor's.
template <class Tag, class Functor, class Result>
auto joiner_for([[maybe_unused]] const Functor& functor, const Result& result) {
  using Policy = typename Tagged<Kokkos::RangePolicy, Tag>::type;
  if constexpr (has_reduction_members<Functor>()) {
    return wrapped_reducer<Policy>(functor, result);
  } else {
    return wrapped_reducer<Policy>(StatedValue<Functor, Result>(), result);
  }
}

template <class Tag, class SomeBody>
constexpr bool has_own_kernel() {
  using Functor = typename SomeBody::Functor;
  if constexpr (!SomeBody::is_reduction) {
    return sizeof(Functor) <= largest_argument;
  } else if constexpr (SomeBody::result_count != 1) {
    return false;
  } else {
    using Joiner = decltype(joiner_for<Tag>(std::declval<const Functor&>(), std::declval<const ResultOf<SomeBody>&>()));
    constexpr std::size_t largest_value = 64;
    return sizeof(Functor) + sizeof(Joiner) <= largest_argument && Joiner::static_value_size() > 0 &&
           Joiner::static_value_size() <= largest_value && std::is_trivially_copyable_v<typename Joiner::value_type>;
  }
}

/// Stands for the joiner of a `parallel_for`.
struct NoSums {};

/// Each block joins its threads' values, and the one that ends last joins the blocks' in their order. So the result
/// is the same from launch to launch.
template <class Joiner>
struct Sums {
  using Value = typename Joiner::value_type;
  static constexpr int warp = 32;
  static constexpr int word_count = (sizeof(Value) + 3) / 4;

  union Slot {
    __device__ Slot() {}  // NOLINT(modernize-use-equals-default): the value's own constructor must not run
    Value value;
    unsigned words[word_count];
  };

  Joiner joiner;
  unsigned* of_blocks;
  unsigned* ended_blocks;
  Value* result;

  __device__ void join_words(Slot& own, const volatile unsigned* words) const {
    Slot other;
    for (int i = 0; i < word_count; ++i) other.words[i] = words[i];
    joiner.join(&own.value, &other.value);
  }

  /// Leaves the block's value with its first thread.
  __device__ void join_block(Slot& own) const {
    __shared__ unsigned of_warps[threads_for_any_kernel / warp][word_count];
    for (int distance = warp / 2; distance > 0; distance /= 2) {
      Slot other;
      for (int i = 0; i < word_count; ++i) other.words[i] = __shfl_down_sync(~0U, own.words[i], distance);
      if (static_cast<int>(threadIdx.x % warp) < distance) joiner.join(&own.value, &other.value);
    }
    for (int i = 0; threadIdx.x % warp == 0 && i < word_count; ++i) of_warps[threadIdx.x / warp][i] = own.words[i];
    __syncthreads();
    for (unsigned other = 1; threadIdx.x == 0 && other < blockDim.x / warp; ++other) join_words(own, of_warps[other]);
  }

  __device__ void finish(Slot& own) const {
    __shared__ bool is_last;
    join_block(own);
    if (gridDim.x > 1) {
      if (threadIdx.x == 0) {
        for (int i = 0; i < word_count; ++i) of_blocks[(blockIdx.x * word_count) + i] = own.words[i];
        __threadfence();
        // The counter comes round to zero, as Kokkos's next reduction expects.
        is_last = atomicInc(ended_blocks, gridDim.x - 1) == gridDim.x - 1;
      }
      __syncthreads();
      if (!is_last) return;
      __threadfence();
      joiner.init(&own.value);
#pragma unroll 4
      for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
        join_words(own, of_blocks + (block * word_count));
      join_block(own);
    }
    if (threadIdx.x > 0) return;
    joiner.final(&own.value);
    memcpy(static_cast<void*>(result), &own.value, sizeof(Value));
  }
};

template <class Loop, class Functor, class SomeSums>
__device__ __forceinline__ void walk_cells(const Loop& loop, const Functor& functor,
                                           [[maybe_unused]] const SomeSums& sums) {
  const std::uint32_t thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  if constexpr (std::is_same_v<SomeSums, NoSums>) {
    loop(functor, thread);
  } else {
    typename SomeSums::Slot own;
    sums.joiner.init(&own.value);
    loop(functor, thread, own.value);
    sums.finish(own);
  }
}

// Without this, a functor whose address is taken is copied to each thread's stack.
#if defined(__NVCC__) && CUDART_VERSION >= 11070 && !defined(KOKKOS_ARCH_KEPLER) && !defined(KOKKOS_ARCH_MAXWELL) && \
    !defined(KOKKOS_ARCH_PASCAL)
#define TEAMTUNE_IN_PLACE const __grid_constant__
#else
#define TEAMTUNE_IN_PLACE const
#endif

// They are static, as Kokkos's are, because each source file has its own locks for atomics.
template <class Loop, class Functor, class SomeSums>
static __global__ void walk_kernel(TEAMTUNE_IN_PLACE Loop loop, TEAMTUNE_IN_PLACE Functor functor,
                                   TEAMTUNE_IN_PLACE SomeSums sums) {
  walk_cells(loop, functor, sums);
}
template <class Loop, class Functor, class SomeSums, unsigned Threads, unsigned Blocks>
static __global__ __launch_bounds__(Threads, Blocks) void bounded_walk_kernel(TEAMTUNE_IN_PLACE Loop loop,
                                                                              TEAMTUNE_IN_PLACE Functor functor,
                                                                              TEAMTUNE_IN_PLACE SomeSums sums) {
  walk_cells(loop, functor, sums);
}
#undef TEAMTUNE_IN_PLACE

template <class LaunchBounds, class Loop, class Functor, class SomeSums>
void launch_walk_kernel(const Kokkos::Cuda& space, unsigned blocks, int block, const Loop& loop, const Functor& functor,
                        const SomeSums& sums) {
  void (*kernel)(Loop, Functor, SomeSums) = nullptr;
  if constexpr (LaunchBounds::maxTperB == 0) {
    kernel = walk_kernel<Loop, Functor, SomeSums>;
  } else {
    kernel = bounded_walk_kernel<Loop, Functor, SomeSums, LaunchBounds::maxTperB, LaunchBounds::minBperSM>;
  }
  const void* arguments[] = {&loop, std::addressof(functor), &sums};
  KOKKOS_IMPL_CUDA_SAFE_CALL(cudaSetDevice(space.cuda_device()));
  desul::ensure_cuda_lock_arrays_on_device();
  KOKKOS_IMPL_CUDA_SAFE_CALL(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(blocks), dim3(block),
                                              const_cast<void**>(arguments), 0, space.cuda_stream()));
}

template <class Tag, class LaunchBounds, class Loop, class SomeBody, class Functor>
void launch_own_kernel(const std::string& name, const Kokkos::Cuda& space, const Loop& loop, int block,
                       [[maybe_unused]] const SomeBody& body, const Functor& functor) {
  namespace tools = Kokkos::Tools;
  constexpr bool reduces = SomeBody::is_reduction;
  const unsigned blocks = std::max(1U, pieces(loop.strides.threads, block));
  std::uint64_t id = 0;
  const bool has_tool = tools::profileLibraryLoaded();
  if (has_tool)
    (reduces ? tools::beginParallelReduce : tools::beginParallelFor)(name, tools::Experimental::device_id(space), &id);
  if constexpr (!reduces) {
    launch_walk_kernel<LaunchBounds>(space, blocks, block, loop, functor, NoSums());
  } else {
    using namespace Kokkos::Impl;
    using Result = ResultOf<SomeBody>;
    using Joiner = decltype(joiner_for<Tag>(functor, body.result()));
    using Value = typename Joiner::value_type;
    const auto view =
        ParallelReduceReturnValue<void, Result, Functor>::return_value(const_cast<Result&>(body.result()), functor);
    const bool is_reachable =
        Kokkos::SpaceAccessibility<Kokkos::Cuda, typename decltype(view)::memory_space>::accessible &&
        view.data() != nullptr;
    // The instance's own scratch, as its reductions run one after another.
    const Sums<Joiner> sums{
        joiner_for<Tag>(functor, body.result()),
        cuda_internal_scratch_space(space, blocks * sizeof(typename Sums<Joiner>::Slot)),
        cuda_internal_scratch_flags(space, sizeof(unsigned)),
        is_reachable ? view.data() : reinterpret_cast<Value*>(cuda_internal_scratch_unified(space, sizeof(Value)))};
    launch_walk_kernel<LaunchBounds>(space, blocks, block, loop, functor, sums);
    if (!is_reachable && view.data() != nullptr) {
      space.fence("teamtune: the result of a reduction is for the host");
      *view.data() = *sums.result;
    }
  }
  if (has_tool) (reduces ? tools::endParallelReduce : tools::endParallelFor)(id);
}

#else

template <class Tag, class SomeBody>
constexpr bool has_own_kernel() {
  return false;
}

template <class Tag, class LaunchBounds, class... Arguments>
void launch_own_kernel(const Arguments&... arguments);

#endif

}  // namespace teamtune::detail
