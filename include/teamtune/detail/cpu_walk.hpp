#pragma once

// A walk on a CPU: each thread takes pieces of the cells, and runs a plain loop along each row of a piece.

#include <memory>
#include <teamtune/detail/walk_kernel.hpp>
#include <utility>

namespace teamtune::detail {

/// The loops over one piece. They are inlined whole, so that the compiler still finds Kokkos's own loop to be the only
/// caller of the functor, and compiles that as it would without us.
///
/// Nothing between `run` and the functor may be `always_inline`. GCC could then come to `run` before the functor's own
/// calls, and leave those as they are in one build and not in another.
template <class Index, class Tag, int Rank, bool IsLeft, bool IsSimd>
struct Rows {
  /// As `call_with_tag`.
  template <class Functor, class... Arguments>
  static void call(const Functor& functor, Arguments&&... arguments) {
    if constexpr (std::is_void_v<Tag>) {
      functor(arguments...);
    } else {
      functor(Tag(), arguments...);
    }
  }

  template <class Functor, std::size_t... Axis, class... Values>
  static void along(const Functor& functor, const PerDimension& at, int end, std::index_sequence<Axis...> /*axes*/,
                    Values&... values) {
    constexpr std::size_t inner = IsLeft ? 0 : Rank - 1;
    const std::int64_t fixed[] = {at[IsLeft ? Axis : Rank - 1 - Axis]...};
    const auto first = static_cast<int>(at[0]);
    if constexpr (IsSimd) {
#if defined(_OPENMP)
#pragma omp simd
#elif defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#elif !defined(__NVCC__)
#pragma GCC ivdep
#endif
      for (int i = first; i < end; ++i)
        call(functor, (Axis == inner ? static_cast<Index>(i) : static_cast<Index>(fixed[Axis]))...);
    } else {
      for (int i = first; i < end; ++i) {
        call(functor, (Axis == inner ? static_cast<Index>(i) : static_cast<Index>(fixed[Axis]))..., values...);
      }
    }
  }

  template <class Functor, class... Values>
  static void over(const Functor& functor, const Cells& cells, std::int64_t first, std::int64_t end,
                   Values&... values) {
    PerDimension at{};
    std::int64_t rest = first;
    for (int i = 0; i < Rank - 1; ++i) {
      at[i] = cells.lower[i] + (rest % cells.extent[i]);
      rest /= cells.extent[i];
    }
    at[Rank - 1] = cells.lower[Rank - 1] + rest;
    do {
      const std::int64_t length = smaller(end - first, cells.lower[0] + cells.extent[0] - at[0]);
      along(functor, at, static_cast<int>(at[0] + length), std::make_index_sequence<Rank>(), values...);
      first += length;
      at[0] = cells.lower[0];
      for (int i = 1; i < Rank && ++at[i] == cells.lower[i] + cells.extent[i]; ++i) at[i] = cells.lower[i];
    } while (Rank > 1 && first < end);
  }

  template <class Functor, class... Values>
  [[gnu::flatten, gnu::noinline]] static void run(const void* __restrict__ object, const Cells& cells,
                                                  std::int64_t first, std::int64_t end, Values&... values) {
    const auto& functor = *static_cast<const Functor*>(object);
    if constexpr (is_kept_in_registers<Values&...>) {
      auto value = (values, ...);
      over(functor, cells, first, end, value);
      ((values = value), ...);
    } else {
      over(functor, cells, first, end, values...);
    }
  }
};

/// How the threads share the pieces.
struct Pieces {
  Pieces(const Cells& all, const Walk& walk, int threads, std::int64_t& counter)
      : cells(&all),
        length(piece_length(all, walk, threads)),
        workers(threads),
        next(walk.is_dynamic ? &counter : nullptr) {}

  const Cells* cells;
  std::int64_t length;
  int workers;
  /// The next one to take under a dynamic schedule; null under a static one.
  std::int64_t* next;

  template <class Run>
  void take(int worker, const Run& run) const {
    for (std::int64_t piece = worker;; piece += workers) {
      if (next != nullptr) piece = __atomic_fetch_add(next, 1, __ATOMIC_RELAXED);
      const std::int64_t first = cells->first + (piece * length);
      if (first >= cells->end) return;
      run(first, smaller(first + length, cells->end));
    }
  }
};

/// One kernel serves every `parallel_for`, which spares compiling Kokkos's launch for each.
struct CpuLoop {
  using Run = void (*)(const void*, const Cells&, std::int64_t, std::int64_t);

  Pieces pieces;
  Run run;
  const void* functor;

  void operator()(int worker) const {
    pieces.take(worker, [this](std::int64_t first, std::int64_t end) { run(functor, *pieces.cells, first, end); });
  }
};

/// The loops for a walk's order.
template <class Index, class Tag, int Rank, Copies Compiled, class Functor, class... Values>
auto rows_in_order([[maybe_unused]] bool is_left) {
  void (*run)(const void*, const Cells&, std::int64_t, std::int64_t, Values&...) = nullptr;
  if constexpr ((Compiled & copy::right_rows) != 0)
    run = &Rows<Index, Tag, Rank, Rank == 1, false>::template run<Functor, Values...>;
  if constexpr ((Compiled & copy::left_rows) != 0) {
    if (is_left) run = &Rows<Index, Tag, Rank, true, false>::template run<Functor, Values...>;
  }
  return run;
}

template <class Index, class Tag, int Rank, Copies Compiled>
struct CpuReduction {
  Pieces pieces;
  bool is_left;

  template <class Functor, class... Values>
  void operator()(const Functor& functor, int worker, Values&... values) const {
    const auto run = rows_in_order<Index, Tag, Rank, Compiled, Functor, Values...>(is_left);
    pieces.take(worker, [&](std::int64_t first, std::int64_t end) {
      run(std::addressof(functor), *pieces.cells, first, end, values...);
    });
  }
};

/// With an index for each thread. As a whole, it lets the compiler drop Kokkos's checks of the bounds, whose messages
/// take longer to compile than a walk does.
template <class Tag, class Space>
[[gnu::flatten]] auto policy_of_workers(const Space& space, unsigned workers) {
  return typename Tagged<Kokkos::RangePolicy, Tag, Kokkos::IndexType<unsigned>>::type(space, 0U, workers);
}

template <class Space>
[[gnu::noinline]] void launch_cpu_loop(const std::string& name, const Space& space, const Cells& cells,
                                       const Walk& walk, CpuLoop::Run run, const void* functor) {
  alignas(128) std::int64_t next = 0;
  const Pieces pieces(cells, walk, space.concurrency(), next);
  Kokkos::parallel_for(name, direct(policy_of_workers<void>(space, pieces.workers)), CpuLoop{pieces, run, functor});
}

/// Forced SIMD is compiled only for the policy's own order, which `IsOwnLeft` gives.
template <class Index, class Tag, int Rank, bool IsOwnLeft, class Space, class SomeBody, class Functor>
void walk_on_cpu(const std::string& name, const Space& space, const Cells& cells, const Walk& walk,
                 [[maybe_unused]] const SomeBody& body, const Functor& functor) {
  if constexpr (SomeBody::is_reduction) {
    using Loop = CpuReduction<Index, Tag, Rank, SomeBody::copies>;
    alignas(128) std::int64_t next = 0;
    const Pieces pieces(cells, walk, space.concurrency(), next);
    body.launch(name, policy_of_workers<Tag>(space, pieces.workers),
                WalkKernel<Tag, Reducing<Functor, ResultOf<SomeBody>>, Loop>(functor, {pieces, walk.is_left}));
  } else {
    CpuLoop::Run run = rows_in_order<Index, Tag, Rank, SomeBody::copies, Functor>(walk.is_left);
    if constexpr ((SomeBody::copies & copy::simd_rows) != 0) {
      if (walk.form == Walk::Form::simd) run = &Rows<Index, Tag, Rank, IsOwnLeft, true>::template run<Functor>;
    }
    launch_cpu_loop(name, space, cells, walk, run, std::addressof(functor));
  }
}

}  // namespace teamtune::detail
