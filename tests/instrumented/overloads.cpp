// Every way to call parallel_for and parallel_reduce, each with a kernel of its own.

#include <Kokkos_Graph.hpp>

#include "modes.hpp"

namespace unedited {
namespace {

constexpr int size = 600;

template <int Amount>
struct Add {
  Numbers x;

  KOKKOS_FUNCTION void operator()(int i) const { x(i) += Amount; }
};

template <int Factor>
struct Sum {
  Numbers x;

  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += Factor * x(i); }
};

struct Twice {};
struct Largest {};

// As in applications whose modules are their own functors.
struct Module {
  virtual const char* name() const { return "module"; }

 protected:
  ~Module() = default;
};

struct Tagged : Module {
  using value_type = double;
  explicit Tagged(Numbers numbers) : x(std::move(numbers)) {}
  Numbers x;

  KOKKOS_FUNCTION void operator()(Twice /*tag*/, int i) const { x(i) *= 2; }
  KOKKOS_FUNCTION void operator()(Twice /*tag*/, int i, int j) const { x((20 * i) + j) += i; }
  KOKKOS_FUNCTION void operator()(Largest /*tag*/, int i, double& most) const { most = x(i) > most ? x(i) : most; }
  // NOLINTBEGIN(readability-convert-member-functions-to-static): Kokkos looks for members
  KOKKOS_FUNCTION void init(double& most) const { most = -1; }
  using Joined = std::conditional_t<(KOKKOS_VERSION < 30700), volatile double, double>;
  KOKKOS_FUNCTION void join(Largest /*tag*/, Joined& most, const Joined& other) const {
    if (other > most) most = other;
  }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

struct Bins {
  using value_type = double[];
  using size_type = int;
  int value_count;
  Numbers x;

  KOKKOS_FUNCTION void operator()(int i, double* sums) const { sums[i % value_count] += x(i); }
};

struct Finishes {
  using value_type = double;
  Numbers x;
  Kokkos::View<double> mean;

  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += x(i); }
  KOKKOS_FUNCTION void final(double& sum) const { mean() = sum / 8; }
};

struct Sealed final {
  Numbers x;

  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += 3 * x(i); }
};

struct OnHost {
  using execution_space = Kokkos::DefaultHostExecutionSpace;
  Kokkos::View<double*, Kokkos::HostSpace> x;

  void operator()(int i) const { x(i) += i; }
};

}  // namespace

void loops(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", size);
  const std::size_t count = size;
  const std::string label = "string, size_t";
  const Add<3> constant{x};
  Kokkos::parallel_for("int", size, Add<1>{x});
  Kokkos::parallel_for(size, Add<2>{x});
  Kokkos::parallel_for(label, count, constant);
  Kokkos::parallel_for(count, Add<4>{x});
  Kokkos::parallel_for(Range(5, size), Add<5>{x});
  Kokkos::parallel_for("instance", Range(Kokkos::DefaultExecutionSpace(), 0, size), Add<6>{x});
  Kokkos::parallel_for(
      "dynamic", Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::IndexType<int>>(0, size), Add<7>{x});
  Kokkos::parallel_for("tagged", Kokkos::RangePolicy<Twice>(0, size), Tagged{x});
  Kokkos::parallel_for("tagged box", Box<2, Twice>({0, 0}, {30, 20}), Tagged{x});
  Kokkos::parallel_for(
      Box<3>({1, 0, 2}, {5, 10, 12}), KOKKOS_LAMBDA(int i, int j, int k) { x((120 * i) + (12 * j) + k) += j; });
  Kokkos::parallel_for(
      "teams", Teams(30, Kokkos::AUTO), KOKKOS_LAMBDA(const Teams::member_type& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 20), [&](int j) { x((20 * team.league_rank()) + j) += j; });
      });
  print_sum(x);
}

void reductions(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", size);
  const std::size_t count = size;
  const Sum<3> constant{x};
  double sums[4] = {};
  Kokkos::parallel_reduce("int", size, Sum<1>{x}, sums[0]);
  Kokkos::parallel_reduce(Range(7, size), Sum<2>{x}, sums[1]);
  Kokkos::parallel_reduce(count, constant, sums[2]);
  Kokkos::parallel_reduce("sealed", size, Sealed{x}, sums[3]);
  const Kokkos::View<double> in_view("in_view");
  Kokkos::parallel_reduce("view", count, Sum<4>{x}, in_view);
  double own_join = 0;
  Kokkos::parallel_reduce("own join", Kokkos::RangePolicy<Largest>(0, size), Tagged{x}, own_join);
  const Kokkos::View<double*, Kokkos::HostSpace> bins("bins", 3);
  Kokkos::parallel_reduce("array", size, Bins{3, x}, bins);
  const Kokkos::View<double> mean("mean");
  Kokkos::parallel_reduce("final", size, Finishes{x, mean});
  double least = 0;
  Kokkos::parallel_reduce(
      "reducer", Box<2>({0, 1}, {30, 20}),
      KOKKOS_LAMBDA(int i, int j, double& so_far) {
        so_far = x((20 * i) + j) - j < so_far ? x((20 * i) + j) - j : so_far;
      },
      Kokkos::Min<double>(least));
  double total = 0;
  int most = 0;
  Kokkos::parallel_reduce(
      size,
      KOKKOS_LAMBDA(int i, double& sum, int& so_far) {
        sum += x(i);
        so_far = i > so_far ? i : so_far;
      },
      total, Kokkos::Max<int>(most));
  Kokkos::MaxLoc<double, int>::value_type peak;
  Kokkos::parallel_reduce(
      "location", 101,
      KOKKOS_LAMBDA(int i, Kokkos::MaxLoc<double, int>::value_type& so_far) {
        if (x(i) > so_far.val) so_far = {x(i), i};
      },
      Kokkos::MaxLoc<double, int>(peak));
  int teams = 0;
  Kokkos::parallel_reduce(
      "teams", Teams(30, Kokkos::AUTO),
      KOKKOS_LAMBDA(const Teams::member_type& team, int& sum) {
        sum += team.team_rank() == 0 ? team.league_rank() : 0;
      },
      teams);
  Kokkos::fence();
  std::printf("sums %g %g %g %g own_join %g least %g total %g most %d peak %d teams %d\n", sums[0], sums[1], sums[2],
              sums[3], own_join, least, total, most, peak.loc, teams);
  print_sum(in_view);
  print_sum(bins);
  print_sum(mean);
}

// None of these is a site, but for the last on a CPU.
void others(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", size);
  const Numbers sums("sums", size);
  Kokkos::parallel_scan(
      "scan", Range(0, size), KOKKOS_LAMBDA(int i, double& sum, bool is_final) {
        sum += x(i);
        if (is_final) sums(i) = sum;
      });
  auto graph = Kokkos::Experimental::create_graph(
      [&](const auto& root) { root.then_parallel_for("node", Range(0, size), Add<8>{sums}); });
  graph.submit();
  Kokkos::fence();
  const Kokkos::View<double**> plane("plane", 6, 8);
  Kokkos::deep_copy(Kokkos::subview(plane, Kokkos::ALL, 3), 2.5);
  const Kokkos::View<double*, Kokkos::HostSpace> on_host("on_host", size);
  Kokkos::parallel_for("host", size, OnHost{on_host});
  Kokkos::fence();
  print_sum(sums);
  print_sum(plane);
  print_sum(on_host);
}

}  // namespace unedited
