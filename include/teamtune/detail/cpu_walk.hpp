#pragma once

// A walk on a CPU: each thread takes pieces of the cells, and runs a plain loop along each row of a piece.

#include <atomic>
#include <memory>
#include <teamtune/detail/walk_kernel.hpp>
#include <utility>

namespace teamtune::detail {

/// The loops over one piece. They are inlined whole, so that the compiler still finds Kokkos's own loop to be the only
/// caller of the functor, and compiles that as it would without us.
template <class Index, class Tag, int Rank, bool IsLeft, bool IsSimd>
struct Rows {
  template <class Functor, std::size_t... Axis, class... Values>
  [[gnu::always_inline]] static void along(const Functor& functor, const PerDimension& at, int end,
                                           std::index_sequence<Axis...> /*axes*/, Values&... values) {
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
        call_with_tag<Tag>(functor, (Axis == inner ? static_cast<Index>(i) : static_cast<Index>(fixed[Axis]))...);
    } else {
      for (int i = first; i < end; ++i) {
        call_with_tag<Tag>(functor, (Axis == inner ? static_cast<Index>(i) : static_cast<Index>(fixed[Axis]))...,
                           values...);
      }
    }
  }

  template <class Functor, class... Values>
  [[gnu::always_inline]] static void over(const Functor& functor, const Cells& cells, std::int64_t first,
                                          std::int64_t end, Values&... values) {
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
  const Cells* cells;
  std::int64_t length;
  int workers;
  /// The next one to take under a dynamic schedule; null under a static one.
  std::atomic<std::int64_t>* next;

  template <class Run>
  void take(int worker, const Run& run) const {
    for (std::int64_t piece = worker;; piece += workers) {
      if (next != nullptr) piece = next->fetch_add(1, std::memory_order_relaxed);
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

template <class Index, class Tag, int Rank>
struct CpuReduction {
  Pieces pieces;
  bool is_left;

  template <class Functor, class... Values>
  void operator()(const Functor& functor, int worker, Values&... values) const {
    const auto run = is_left ? &Rows<Index, Tag, Rank, true, false>::template run<Functor, Values...>
                             : &Rows<Index, Tag, Rank, Rank == 1, false>::template run<Functor, Values...>;
    pieces.take(worker, [&](std::int64_t first, std::int64_t end) {
      run(std::addressof(functor), *pieces.cells, first, end, values...);
    });
  }
};

/// Forced SIMD is compiled only for the policy's own order, which `IsOwnLeft` gives.
template <class Index, class Tag, int Rank, bool IsOwnLeft, class Space, class SomeBody, class Functor>
void walk_on_cpu(const std::string& name, const Space& space, const Cells& cells, const Walk& walk,
                 const SomeBody& body, const Functor& functor) {
  const int workers = space.concurrency();
  alignas(128) std::atomic<std::int64_t> next{0};
  const Pieces pieces{&cells, piece_length(cells, walk, workers), workers, walk.is_dynamic ? &next : nullptr};
  if constexpr (SomeBody::is_reduction) {
    using Loop = CpuReduction<Index, Tag, Rank>;
    body.launch(name, typename Tagged<Kokkos::RangePolicy, Tag, Kokkos::IndexType<int>>::type(space, 0, workers),
                WalkKernel<Tag, Reducing<Functor, ResultOf<SomeBody>>, Loop>(functor, {pieces, walk.is_left}));
  } else {
    CpuLoop::Run run = walk.is_left ? &Rows<Index, Tag, Rank, true, false>::template run<Functor>
                                    : &Rows<Index, Tag, Rank, Rank == 1, false>::template run<Functor>;
    if (walk.form == Walk::Form::simd) run = &Rows<Index, Tag, Rank, IsOwnLeft, true>::template run<Functor>;
    Kokkos::parallel_for(name, direct(Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(space, 0, workers)),
                         CpuLoop{pieces, run, std::addressof(functor)});
  }
}

}  // namespace teamtune::detail
