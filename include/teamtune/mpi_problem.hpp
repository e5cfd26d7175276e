#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <teamtune/buffer.hpp>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/problem.hpp>
#include <teamtune/random.hpp>
#include <type_traits>

namespace teamtune {

namespace detail {

struct Multiply {
  std::int64_t steps;

  static void launch(std::int64_t steps) {
    static const int threads = ExecutionSpace().concurrency();
    Kokkos::parallel_for("teamtune::busy", threads, Multiply{steps});
  }

  KOKKOS_FUNCTION void operator()(int thread) const {
    double value = thread;
    for (std::int64_t step = 0; step < steps; ++step) value = (value * 0.5) + 1;
    // Never true, but the compiler cannot know, and so keeps the loop.
    if (value < 0) Kokkos::abort("negative");
  }
};

/// `count` elements from `offset` on, by a function for one of them or for many.
template <class Values, class Scalar>
void write_values(const Values& value, int round, std::int64_t offset, Scalar* data, std::int64_t count) {
  if constexpr (std::is_invocable_v<const Values&, int, std::int64_t, Scalar*, std::int64_t>) {
    value(round, offset, data, count);
  } else {
    // Stores through a pointer to bytes could change the original, which would keep the loop from being vectorised.
    std::conditional_t<std::is_trivially_copyable_v<Values>, const Values, const Values&> local = value;
    for (std::int64_t i = 0; i < count; ++i) data[i] = static_cast<Scalar>(local(round, offset + i));
  }
}

}  // namespace detail

/// Test data: a whole number below 2^20 that changes with each argument. Sums of them are exact in a double.
inline std::uint32_t pattern(int rank, int round, std::int64_t i) {
  const std::uint32_t stream =
      (static_cast<std::uint32_t>(rank) * 0x632be5abU) + (static_cast<std::uint32_t>(round) * 0x85157af5U);
  const std::uint32_t bits = (static_cast<std::uint32_t>(i) * 0x9e3779b1U) + stream;
  return ((bits ^ (bits >> 15U)) * 0x2c1b3c6dU) >> 12U;
}

/// For `source` and `expect`: a rank's `pattern` from element `first` on. Bytes get other values, which are made eight
/// at a time, since checking a large message would otherwise take many times as long as sending it.
struct DataOf {
  int rank;
  std::int64_t first = 0;

  template <class Scalar>
  void operator()(int round, std::int64_t offset, Scalar* data, std::int64_t count) const {
    const std::int64_t start = first + offset;
    if constexpr (sizeof(Scalar) == 1 && !std::is_same_v<Scalar, bool>) {
      const std::uint64_t stream = mix_bits((static_cast<std::uint64_t>(rank) << 32U) + round);
      const auto word_at = [=](std::int64_t i) {
        return mix_bits(stream + (static_cast<std::uint64_t>(start + i) / 8));
      };
      const auto write_byte = [=](std::int64_t i) {
        const std::uint64_t word = word_at(i);
        std::memcpy(data + i, reinterpret_cast<const char*>(&word) + ((start + i) % 8), 1);
      };
      std::int64_t i = 0;
      for (; i < count && (start + i) % 8 != 0; ++i) write_byte(i);
      for (; i + 8 <= count; i += 8) {
        const std::uint64_t word = word_at(i);
        std::memcpy(data + i, &word, sizeof word);
      }
      for (; i < count; ++i) write_byte(i);
    } else {
      for (std::int64_t i = 0; i < count; ++i) data[i] = static_cast<Scalar>(pattern(rank, round, start + i));
    }
  }
};

/// One problem of an MPI workload, on one rank: make the buffers, say what they hold and should receive, then
/// call `tune`. Every rank of MPI_COMM_WORLD runs the workload's function.
class MpiProblem : public Problem {
 public:
  using Problem::Problem;

  static const detail::Kind& kind() { return detail::exchange_kind(); }

  int rank() const { return rank_; }
  int ranks() const { return ranks_; }

  /// Before each round of checking, fills a contiguous View with value(round, offset). A function that is faster for
  /// many elements at once may be value(round, offset, data, count).
  template <class View, class Values>
  void source(const View& view, const Values& value) {
    spec_.sources.push_back(filler(view, value));
  }

  /// Poisons a contiguous View before each round, and after it requires exactly value(round, offset).
  template <class View, class Values>
  void expect(const View& view, const Values& value) {
    using Scalar = typename View::non_const_value_type;
    spec_.poisons.push_back(filler(view, [](int round, std::int64_t /*i*/) { return -1 - round; }));
    spec_.checks.push_back([view, value](int round) {
      const auto host = on_host(view);
      const Scalar* data = host.data();
      const auto size = static_cast<std::int64_t>(host.span());
      std::array<Scalar, 8192 / sizeof(Scalar)> block{};
      std::int64_t wrong = 0;
      std::int64_t first = 0;
      Scalar right{};
      for (std::int64_t offset = 0; offset < size; offset += block.size()) {
        const std::int64_t count = std::min<std::int64_t>(block.size(), size - offset);
        detail::write_values(value, round, offset, block.data(), count);
        if (std::equal(data + offset, data + offset + count, block.data())) continue;
        for (std::int64_t i = 0; i < count; ++i) {
          if (data[offset + i] == block[i] || wrong++ > 0) continue;
          first = offset + i;
          right = block[i];
        }
      }
      return wrong == 0 ? std::string()
                        : detail::describe_mismatch(view.label(), wrong, size, first, data[first], right);
    });
  }

  /// For a barrier: requires that no rank leaves the exchange before all have entered it.
  void expect_synchronization() { spec_.synchronizes = true; }

  /// For any other data. `prepare` fills and poisons for a round; `check` returns what is wrong, or an empty string.
  void verify(std::function<void(int)> prepare, std::function<std::string(int)> check) {
    spec_.sources.push_back(std::move(prepare));
    spec_.checks.push_back(std::move(check));
  }

  /// Measures the variants and returns when the problem is done, so `factory` may capture by reference.
  void tune(ExchangeFactory factory) {
    spec_.factory = std::move(factory);
    spec_.work = begin_tuning();
    spec_.keep_busy = detail::Multiply::launch;
    detail::tune_mpi(setup(), spec_);
  }

  /// For an exchange that no option of the workload changes.
  void tune(const Exchange& exchange) {
    tune([&](const Config& /*config*/) { return exchange; });
  }

 private:
  template <class View, class Values>
  static std::function<void(int)> filler(const View& view, const Values& value) {
    if (!view.span_is_contiguous()) throw InputError(view.label() + " is not contiguous; use verify()");
    return [view, value](int round) {
      const auto host = Kokkos::create_mirror_view(view);
      detail::write_values(value, round, 0, host.data(), static_cast<std::int64_t>(host.span()));
      Kokkos::deep_copy(view, host);
    };
  }

  detail::MpiSpec spec_;
  int rank_ = detail::world_rank();
  int ranks_ = detail::world_size();
};

}  // namespace teamtune
