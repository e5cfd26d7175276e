#pragma once

// A walk on a GPU. One kernel serves every order, number of items and block size, and it gets the functor as an argument.

#include <teamtune/detail/walk_kernel.hpp>
#include <teamtune/launch_bounds.hpp>
#include <utility>

namespace teamtune::detail {

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t quotient(std::uint32_t number, const Divisor& divisor) {
  return (static_cast<std::uint32_t>((std::uint64_t{number} * divisor.factor) >> 32U) + number) >> divisor.shift;
}

template <class Index, class Tag, int Rank>
struct GpuLoop {
  GpuLoop(const Cells& cells, const Walk& walk)
      : strides(strides_of(cells, walk)),
        first(static_cast<std::uint32_t>(cells.first)),
        end(static_cast<std::uint32_t>(cells.end)),
        is_left(walk.is_left) {
    for (int i = 0; i < Rank; ++i) lower[i] = static_cast<Index>(cells.lower[i]);
    for (int i = 0; i < Rank - 1; ++i) extent[i] = divisor_of(cells.extent[i]);
  }

  template <class Functor, std::size_t... Axis, class... Values>
  KOKKOS_FORCEINLINE_FUNCTION void over(const Functor& functor, std::uint32_t thread,
                                        std::index_sequence<Axis...> /*axes*/, Values&... values) const {
    const std::uint32_t step = strides.step.value;
    std::uint32_t cell = first + thread + (quotient(thread, strides.step) * step * (strides.items - 1));
    const std::uint32_t stop = smaller(end, cell + (strides.items * step));
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll 1
#endif
    for (; cell < stop; cell += step) {
      Index at[Rank];
      std::uint32_t rest = cell;
      for (int i = 0; i + 1 < Rank; ++i) {
        const std::uint32_t outer = quotient(rest, extent[i]);
        at[i] = lower[i] + static_cast<Index>(rest - (outer * extent[i].value));
        rest = outer;
      }
      at[Rank - 1] = lower[Rank - 1] + static_cast<Index>(rest);
      call_with_tag<Tag>(functor, static_cast<Index>(is_left ? at[Axis] : at[Rank - 1 - Axis])..., values...);
    }
  }

  template <class Functor, class... Values>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Functor& functor, std::uint32_t thread, Values&... values) const {
    if constexpr (is_kept_in_registers<Values&...>) {
      auto value = (values, ...);
      over(functor, thread, std::make_index_sequence<Rank>(), value);
      ((values = value), ...);
    } else {
      over(functor, thread, std::make_index_sequence<Rank>(), values...);
    }
  }

  Strides strides;
  std::uint32_t first;
  std::uint32_t end;
  bool is_left;
  Index lower[Rank] = {};
  Divisor extent[Rank];
};

/// The bytes that the arguments of any GPU's kernel may have, less ours and Kokkos's.
inline constexpr std::size_t largest_argument = 3840;

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40200
/// Kokkos lets no RangePolicy choose its block size. Launching without it also spares the copies that it makes of the
/// functor, and so of each View's counter.
template <class Functor>
inline constexpr bool has_own_kernel = sizeof(Functor) <= largest_argument;

// Without this, a functor whose address is taken is copied to each thread's stack.
#if defined(__NVCC__) && CUDART_VERSION >= 11070 && !defined(KOKKOS_ARCH_KEPLER) && !defined(KOKKOS_ARCH_MAXWELL) && \
    !defined(KOKKOS_ARCH_PASCAL)
#define TEAMTUNE_IN_PLACE __grid_constant__
#else
#define TEAMTUNE_IN_PLACE
#endif

// They are static, as Kokkos's are, because each source file has its own locks for atomics.
template <class Loop, class Functor>
static __global__ void walk_kernel(const TEAMTUNE_IN_PLACE Loop loop, const TEAMTUNE_IN_PLACE Functor functor) {
  loop(functor, (blockIdx.x * blockDim.x) + threadIdx.x);
}
template <class Loop, class Functor, unsigned Threads, unsigned Blocks>
static __global__ __launch_bounds__(Threads, Blocks) void bounded_walk_kernel(const TEAMTUNE_IN_PLACE Loop loop,
                                                                              const TEAMTUNE_IN_PLACE Functor functor) {
  loop(functor, (blockIdx.x * blockDim.x) + threadIdx.x);
}
#undef TEAMTUNE_IN_PLACE

static inline void launch_kernel(const std::string& name, const Kokkos::Cuda& space, const void* kernel,
                                 std::uint32_t threads, int block, const void* loop, const void* functor) {
  std::uint64_t id = 0;
  const bool has_tool = Kokkos::Tools::profileLibraryLoaded();
  if (has_tool) Kokkos::Tools::beginParallelFor(name, Kokkos::Tools::Experimental::device_id(space), &id);
  KOKKOS_IMPL_CUDA_SAFE_CALL(cudaSetDevice(space.cuda_device()));
  desul::ensure_cuda_lock_arrays_on_device();
  void* arguments[] = {const_cast<void*>(loop), const_cast<void*>(functor)};
  if (threads > 0) {
    KOKKOS_IMPL_CUDA_SAFE_CALL(
        cudaLaunchKernel(kernel, dim3(pieces(threads, block)), dim3(block), arguments, 0, space.cuda_stream()));
  }
  if (has_tool) Kokkos::Tools::endParallelFor(id);
}

template <class Loop, class Functor, class LaunchBounds>
void launch_own_kernel(const std::string& name, const Kokkos::Cuda& space, const Loop& loop, const Functor& functor,
                       int block, LaunchBounds /*bounds*/) {
  void (*kernel)(Loop, Functor) = nullptr;
  if constexpr (LaunchBounds::maxTperB == 0) {
    kernel = walk_kernel<Loop, Functor>;
  } else {
    kernel = bounded_walk_kernel<Loop, Functor, LaunchBounds::maxTperB, LaunchBounds::minBperSM>;
  }
  launch_kernel(name, space, reinterpret_cast<const void*>(kernel), loop.strides.threads, block, &loop, &functor);
}
#else
template <class Functor>
inline constexpr bool has_own_kernel = false;
#endif

template <class Functor>
struct Looping {
  KOKKOS_FORCEINLINE_FUNCTION const Functor& walked() const { return held; }

  Functor held;
};

template <class Index, class Tag, int Rank, class Space, class SomeBody>
void walk_on_gpu(const std::string& name, const Space& space, const Cells& cells, const Walk& walk,
                 const SomeBody& body, const typename SomeBody::Functor& functor) {
  using Functor = typename SomeBody::Functor;
  using Loop = GpuLoop<Index, Tag, Rank>;
  const Loop loop(cells, walk);
  with_bounds_of<walk_bounds>(walk.bounds, [&](auto bounds) {
    if constexpr (!SomeBody::is_reduction && has_own_kernel<Functor>) {
      launch_own_kernel(name, space, loop, functor, walk.block, bounds);
    } else {
      using Properties = Kokkos::Experimental::WorkItemProperty;
      using Hint = std::conditional_t<sizeof(Functor) <= largest_argument, Properties::HintLightWeight_t, Properties::None_t>;
      using Base = std::conditional_t<SomeBody::is_reduction, ReducingFor<SomeBody>, Looping<Functor>>;
      using Range = typename Tagged<Kokkos::RangePolicy, Tag, Kokkos::IndexType<std::uint32_t>, decltype(bounds), Hint>::type;
      body.launch(name, Range(space, 0, loop.strides.threads), WalkKernel<Tag, Base, Loop>{Base{functor}, loop});
    }
  });
}

}  // namespace teamtune::detail
