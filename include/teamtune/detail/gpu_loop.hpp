#pragma once

// The cells of one thread of a GPU. One kernel serves every order, number of items and block size.

#include <teamtune/detail/walk_kernel.hpp>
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

}  // namespace teamtune::detail
