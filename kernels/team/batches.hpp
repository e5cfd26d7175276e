#pragma once

#include <teamtune/kokkos.hpp>

namespace teamtune::kernels {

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
