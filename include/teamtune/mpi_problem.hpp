#pragma once

#include <cstdint>
#include <teamtune/buffer.hpp>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/problem.hpp>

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

}  // namespace detail

/// Test data: a whole number below 2^20 that changes with each argument. Sums of them are exact in a double.
inline std::uint32_t pattern(int rank, int round, std::int64_t i) {
  const std::uint32_t stream =
      (static_cast<std::uint32_t>(rank) * 0x632be5abU) + (static_cast<std::uint32_t>(round) * 0x85157af5U);
  const std::uint32_t bits = (static_cast<std::uint32_t>(i) * 0x9e3779b1U) + stream;
  return ((bits ^ (bits >> 15U)) * 0x2c1b3c6dU) >> 12U;
}

/// One problem of an MPI workload, on one rank: make the buffers, say what they hold and should receive, then
/// call `tune`. Every rank of MPI_COMM_WORLD runs the workload's function.
class MpiProblem : public Problem {
 public:
  using Problem::Problem;

  static const detail::Kind& kind() { return detail::exchange_kind(); }

  int rank() const { return rank_; }
  int ranks() const { return ranks_; }

  /// Before each round of checking, fills a contiguous View with value(round, offset).
  template <class View, class Values>
  void source(const View& view, const Values& value) {
    spec_.sources.push_back(filler(view, value));
  }

  /// Poisons a contiguous View before each round, and after it requires exactly value(round, offset).
  template <class View, class Values>
  void expect(const View& view, const Values& value) {
    using Scalar = typename View::value_type;
    spec_.poisons.push_back(filler(view, [](int round, std::int64_t /*i*/) { return -1 - round; }));
    spec_.checks.push_back([view, value](int round) {
      const auto host = on_host(view);
      const Scalar* data = host.data();
      const auto size = static_cast<std::int64_t>(host.span());
      const auto is_wrong = [&](std::int64_t i) { return data[i] != static_cast<Scalar>(value(round, i)); };
      std::int64_t count = 0;
      for (std::int64_t i = 0; i < size; ++i) count += is_wrong(i) ? 1 : 0;
      if (count == 0) return std::string();
      std::int64_t first = 0;
      while (!is_wrong(first)) ++first;
      return detail::describe_mismatch(view.label(), count, size, first, data[first],
                                       static_cast<Scalar>(value(round, first)));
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
      auto* const data = host.data();
      const auto size = static_cast<std::int64_t>(host.span());
      const Values local = value;
      for (std::int64_t i = 0; i < size; ++i) data[i] = static_cast<typename View::value_type>(local(round, i));
      Kokkos::deep_copy(view, host);
    };
  }

  detail::MpiSpec spec_;
  int rank_ = detail::world_rank();
  int ranks_ = detail::world_size();
};

}  // namespace teamtune
