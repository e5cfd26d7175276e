#pragma once

#include <teamtune/kokkos.hpp>

#include "team/hints.hpp"

namespace teamtune::kernels {

/// About so many has a GPU, and a CPU has one.
inline int multiprocessors() { return pieces(ExecutionSpace().concurrency(), 2048); }

/// Neighbouring elements that a GPU thread moves with one instruction, which takes up to 16 aligned bytes.
template <class Scalar, int Width>
struct alignas(Width * sizeof(Scalar)) Pack {
  Kokkos::Array<Scalar, Width> of;

  KOKKOS_FORCEINLINE_FUNCTION static const Pack& at(const Scalar* first) {
    return *reinterpret_cast<const Pack*>(first);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Pack& at(Scalar* first) { return *reinterpret_cast<Pack*>(first); }
};

/// Of data that will not be read again, and so should be the first to leave a GPU's caches.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number load_once(const Number* address) {
#ifdef __CUDA_ARCH__
  return __ldcs(address);
#else
  return *address;
#endif
}

/// The same for a long run of such data: L2 fetches ahead, and L1 keeps none of it.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real load_streamed(const Real* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  Real value;
  if constexpr (std::is_same_v<Real, double>) {
    asm volatile("ld.global.nc.L1::no_allocate.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(address));
  } else {
    asm volatile("ld.global.nc.L1::no_allocate.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(address));
  }
  return value;
#else
  return load_once(address);
#endif
}

/// load(k) for each k below Batch for which `first + k * stride` is below `end`, and zeros for the others. `first` must
/// be below it. Nothing is used before all are issued, so a GPU thread waits for memory once.
template <int Batch, class Load>
KOKKOS_FORCEINLINE_FUNCTION auto load_batch(int first, int stride, int end, const Load& load) {
  using Loaded = decltype(load(0));
  Kokkos::Array<Loaded, Batch> batch;
  for (int k = 0; k < Batch; ++k) batch[k] = k == 0 || first + (k * stride) < end ? load(k) : Loaded{};
  return batch;
}

/// store(i, load(i)) for every i in [0, n), shared among the workers of the nested range that `range(count)` makes.
/// A compiler may not move a load above a store that could alias it, so a GPU thread would wait for memory once per
/// element. Here it issues `Batch` loads before its first store.
template <int Batch, class Range, class Load, class Store>
KOKKOS_FORCEINLINE_FUNCTION void move_in_batches(const Range& range, int n, const Load& load, const Store& store) {
  constexpr int batch = on_gpu ? Batch : 1;
  const int step = pieces(n, batch);
  Kokkos::parallel_for(range(step), [&](int first) {
    Kokkos::Array<decltype(load(0)), batch> values;
    for (int k = 0; k < batch; ++k) values[k] = load(k == 0 ? first : smaller(first + (k * step), n - 1));
    for (int k = 0; k < batch; ++k) {
      if (k == 0 || first + (k * step) < n) store(first + (k * step), values[k]);
    }
  });
}

}  // namespace teamtune::kernels
