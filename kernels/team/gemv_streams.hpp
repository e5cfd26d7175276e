#pragma once

// y = A x on a CPU, for a row-major matrix. One core gets the most from memory when it reads several long streams at
// once, and asks for each a little ahead. So it takes its rows from `Streams` places far apart, and moves down all of
// them.

#include <cstring>

#include "team/gemv.hpp"
#include "team/hints.hpp"

namespace teamtune::kernels {

/// Of a SIMD register. GCC takes a wider vector apart by way of the stack, which halves the speed.
#if defined(__AVX512F__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif

/// A row must have at least `Lanes` columns.
template <class Scalar, int Streams, int Lanes>
struct StreamedGemv : GemvData<Scalar, Kokkos::LayoutRight> {
  template <int Count>
  struct Simd {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
    typedef Scalar Type __attribute__((vector_size(Count * sizeof(Scalar))));
  };
  using Vector = typename Simd<Lanes>::Type;
  static constexpr int line = 64 / sizeof(Scalar);
  /// So many sums to a row, so that additions do not wait for one another. More would not fit the registers.
  static constexpr int chains = Streams < 8 && Lanes < line ? 2 : 1;

  /// How many elements ahead a stream is asked for.
  int ahead;

  int stream_rows() const { return pieces(this->a.extent_int(0), Streams); }

  void operator()(const Member& team) const {
    const auto start_of = [&](std::int64_t rank) {
      return static_cast<int>(rank * stream_rows() / team.league_size());
    };
    const int cols = this->a.extent_int(1);
    // The last load of a row overlaps the one before it, and this says which of its lanes are new.
    Vector is_new{};
    for (int lane = 0; lane < Lanes; ++lane) is_new[lane] = lane >= Lanes - (cols % Lanes) ? 1 : 0;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, start_of(team.league_rank()), start_of(team.league_rank() + 1)),
                         [&](int first_row) { multiply_rows(first_row, cols, is_new); });
  }

  [[gnu::always_inline]] void multiply_rows(int first_row, int cols, const Vector& is_new) const {
    // Past the end, a stream repeats its first row, which keeps a test out of the inner loop.
    Kokkos::Array<int, Streams> rows{};
    Kokkos::Array<const Scalar*, Streams> start{};
    for (int k = 0; k < Streams; ++k) {
      const std::int64_t row = first_row + (std::int64_t{k} * stream_rows());
      rows[k] = row < this->a.extent_int(0) ? static_cast<int>(row) : first_row;
      start[k] = &this->a(rows[k], 0);
    }
    Vector sums[Streams][chains] = {};  // NOLINT(*-avoid-c-arrays): a template would drop the attribute
    const auto ask = [&](int j) {
      for (int k = 0; k < Streams; ++k) TEAMTUNE_PREFETCH(start[k] + j + ahead, 1);
    };
    const auto add = [&](int j, int chain, bool is_last) {
      Vector x;
      std::memcpy(&x, this->x.data() + j, sizeof x);
      for (int k = 0; k < Streams; ++k) {
        Vector a;
        std::memcpy(&a, start[k] + j, sizeof a);
        Vector& sum = sums[k][chain];
        sum = is_last ? (is_new != 0 ? sum + (a * x) : sum) : sum + (a * x);
      }
    };
    int j = 0;
    for (; j <= cols - line; j += line) {
      ask(j);
      for (int part = 0; part < line / Lanes; ++part) add(j + (part * Lanes), part % chains, false);
    }
    if (j < cols) ask(j);
    for (; j <= cols - Lanes; j += Lanes) add(j, 0, false);
    if (j < cols) add(cols - Lanes, 0, true);
    for (int k = 0; k < Streams; ++k)
      this->y(rows[k]) = sum_of_lanes<Lanes>(chains == 1 ? sums[k][0] : sums[k][0] + sums[k][chains - 1]);
  }

  template <int Count>
  [[gnu::always_inline]] static Scalar sum_of_lanes(const typename Simd<Count>::Type& lanes) {
    if constexpr (Count == 2) {
      return lanes[0] + lanes[1];
    } else {
      typename Simd<Count / 2>::Type halves[2];  // NOLINT(*-avoid-c-arrays)
      std::memcpy(&halves, &lanes, sizeof lanes);
      return sum_of_lanes<Count / 2>(halves[0] + halves[1]);
    }
  }
};

}  // namespace teamtune::kernels
