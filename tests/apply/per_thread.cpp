// Sites whose kernels keep something for each thread, and one in its functor's own execution space: per_thread MODE

#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <cstdio>
#include <string>
#include <teamtune/parallel.hpp>

namespace {

// The kernels are reductions, since some versions of Kokkos ignore the chunk size of a static parallel_for.
constexpr int items = 4096;
constexpr int bins = 16;

template <class View>
void print_hash(const View& view) {
  const auto host = teamtune::on_host(view);
  double sum = 0;
  for (int i = 0; i < host.extent_int(0); ++i) sum += static_cast<double>(host(i)) * (1 + (i % 7));
  std::printf("%s=%a\n", view.label().c_str(), sum);
}

template <class Scatter>
struct Count {
  Scatter scatter;
  int extra;

  KOKKOS_FUNCTION void operator()(int i, int& /*unused*/) const { scatter.access()(i * i % bins) += i + extra; }
};

/// With the option `extra` at 1, it counts wrongly.
template <class Number>
void histogram(bool is_declared) {
  Kokkos::View<Number*> counts("counts", bins);
  Kokkos::Experimental::ScatterView<Number*> scatter(counts);
  const auto kernel = teamtune::configured([&](const teamtune::SiteConfig& config) {
    return Count<decltype(scatter)>{scatter, static_cast<int>(config.size("extra"))};
  });
  const auto extra = teamtune::option("extra", 0, 1);
  for (int step = 0; step < 3; ++step) {
    int nothing = 0;
    if (is_declared) {
      teamtune::parallel_reduce("histogram", items, kernel, nothing, teamtune::writes(scatter), extra);
    } else {
      teamtune::parallel_reduce("histogram", items, kernel, nothing, teamtune::writes(counts), extra);
    }
  }
  Kokkos::Experimental::contribute(counts, scatter);
  print_hash(counts);
}

struct Draw {
  Kokkos::Random_XorShift64_Pool<> pool;
  Kokkos::View<double*> walks;
  bool draws;

  KOKKOS_FUNCTION void operator()(int i, int& /*unused*/) const {
    auto generator = pool.get_state();
    walks(i) += draws ? generator.drand() : 1;
    pool.free_state(generator);
  }
};

void walk(bool is_declared, bool draws) {
  const Draw draw{Kokkos::Random_XorShift64_Pool<>(7), Kokkos::View<double*>("walks", items), draws};
  for (int step = 0; step < 3; ++step) {
    int nothing = 0;
    if (is_declared) {
      teamtune::parallel_reduce("walk", items, draw, nothing, teamtune::writes(draw.walks, draw.pool));
    } else {
      teamtune::parallel_reduce("walk", items, draw, nothing, teamtune::writes(draw.walks));
    }
  }
  print_hash(draw.walks);
}

struct OnHost {
  using execution_space = Kokkos::DefaultHostExecutionSpace;
  Kokkos::View<int*, Kokkos::HostSpace> numbers;

  KOKKOS_FUNCTION void operator()(int i) const { numbers(i) += i; }
};

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string mode = argv[1];
  const bool is_declared = argc > 2 && std::string(argv[2]) == "declared";
  if (mode == "histogram") histogram<int>(is_declared);
  if (mode == "real_histogram") histogram<double>(is_declared);
  if (mode == "walk" || mode == "march") walk(is_declared, mode == "walk");
  if (mode == "host") {
    const OnHost kernel{Kokkos::View<int*, Kokkos::HostSpace>("numbers", items)};
    teamtune::parallel_for("host", items, kernel, teamtune::writes(kernel.numbers));
    Kokkos::fence();
    print_hash(kernel.numbers);
  }
}
