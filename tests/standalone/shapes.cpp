// Sites of every kind, some written by hand: shapes SIZE... [trace] [other]
//
// Each prints its result. With `trace` it adds a checksum of which thread ran which item in what order, and so shows
// its shape. With `other`, the program writes other policies.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <string>
#include <teamtune/parallel.hpp>
#include <vector>

namespace shapes {

using Range = Kokkos::RangePolicy<>;
using Teams = Kokkos::TeamPolicy<>;
using Member = Teams::member_type;
template <unsigned Rank, class... Traits>
using Box = Kokkos::MDRangePolicy<Kokkos::Rank<Rank>, Traits...>;
using Counts = Kokkos::View<long*>;

constexpr int columns = 24;

struct Visits {
  Counts values;
  Counts places;
  Counts turns;

  KOKKOS_FUNCTION void operator()(long item, long shape = 0) const {
    values(item) += 1 + (item % 5);
    if (places.extent(0) == 0) return;
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    places(item) =
        shape + (1000L * (blockDim.x + (3 * blockDim.y) + (5 * gridDim.x))) + threadIdx.x + (7 * threadIdx.y);
#elif defined(KOKKOS_ENABLE_OPENMP)
    const int thread = omp_get_thread_num();
    places(item) = shape + (1000 * turns(thread)++) + (100L * thread);
#else
    places(item) = shape;
#endif
  }
};

struct Program {
  int size;
  bool traces;
  bool is_other;

  template <class Launch>
  void show(const char* name, const Launch& launch) const {
    const long cells = static_cast<long>(size) * columns;
    const Visits visits{Counts("values", cells), Counts("places", traces ? cells : 0), Counts("turns", 1024)};
    const long result = launch(visits);
    const auto checksum = [](const Counts& counts) {
      const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts);
      unsigned long sum = 0;
      for (std::size_t i = 0; i < host.extent(0); ++i) sum = (sum * 1000003) + host(i);
      return sum;
    };
    std::printf("%s: %lu %ld | %lu\n", name, checksum(visits.values), result, checksum(visits.places));
  }
};

template <class Functor>
void each(int count, const Functor& functor) {
  Kokkos::parallel_for("shared", count, functor);
}

long range(const Program& program, const Visits& visit) {
  Range policy(0, program.size * columns);
  if (program.is_other) policy = policy.set_chunk_size(2);
  Kokkos::parallel_for("range", policy, KOKKOS_LAMBDA(int i) { visit(i); });
  return 0;
}

long unlabelled(const Program& program, const Visits& visit) {
#ifdef EDITED
  using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;
#endif
  Kokkos::parallel_for(Range(0, program.size * columns), KOKKOS_LAMBDA(int i) { visit(i); });
  return 0;
}

long first_wrapped(const Program& program, const Visits& visit) {
  each(program.size * columns, KOKKOS_LAMBDA(int i) { visit(i); });  // first wrapped
  return 0;
}

long second_wrapped(const Program& program, const Visits& visit) {
  each(program.size * columns, KOKKOS_LAMBDA(int i) { visit(i); });  // second wrapped
  return 0;
}

long edited(const Program& program, const Visits& visit) {
#ifdef EDITED
  if (program.size < 0) Kokkos::parallel_for("added", program.size, KOKKOS_LAMBDA(int i) { visit(i); });
#endif
  Kokkos::parallel_for("edited", program.size * columns, KOKKOS_LAMBDA(int i) { visit(i); });
  return 0;
}

long grown(const Program& program, const Visits& visit) {
#ifdef EDITED
  const Counts more = visit.values;
  Kokkos::parallel_for("grown", program.size * columns, KOKKOS_LAMBDA(int i) { visit(i + 0 * more.extent(0)); });
#else
  Kokkos::parallel_for("grown", program.size * columns, KOKKOS_LAMBDA(int i) { visit(i); });
#endif
  return 0;
}

long tile(const Program& program, const Visits& visit) {
  const Box<2> box({0, 0}, {program.size, columns}, {program.is_other ? 4 : 0, program.is_other ? 4 : 0});
  Kokkos::parallel_for("tile", box, KOKKOS_LAMBDA(int i, int j) { visit((i * columns) + j); });
  return 0;
}

struct Tagged {
  struct Tag {};
  Visits visit;
  KOKKOS_FUNCTION void operator()(Tag /*tag*/, int i, int j, int k) const {
    visit(((i + 1) * columns) + (j * 6) + k - 2);
  }
};

long rows(const Program& program, const Visits& visit) {
  Kokkos::parallel_for("rows", Box<3, Tagged::Tag, Kokkos::IndexType<int>>({-1, 0, 2}, {program.size - 1, 4, 8}),
                       Tagged{visit});
  return 0;
}

long sum(const Program& program, const Visits& visit) {
  double total = 0;
  Kokkos::parallel_reduce(
      "sum", Box<2>({0, 0}, {program.size, columns}),
      KOKKOS_LAMBDA(int i, int j, double& part) {
        visit((i * columns) + j);
        part += i + j;
      },
      total);
  return static_cast<long>(total);
}

long location(const Program& program, const Visits& visit) {
  using Least = Kokkos::MinLoc<int, int>;
  Least::value_type least;
  Kokkos::parallel_reduce(
      "location", program.size * columns,
      KOKKOS_LAMBDA(int i, Least::value_type& found) {
        visit(i);
        if (i + 3 >= found.val) return;
        found.val = i + 3;
        found.loc = i;
      },
      Least(least));
  return least.loc;
}

struct Teamwork {
  Visits visit;
  long mark = 0;
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, columns),
                         [&](int j) { visit((team.league_rank() * columns) + j, mark + team.team_size()); });
  }
};

long closed_teams(const Program& program, const Visits& visit) {
  Kokkos::parallel_for("closed teams", Teams(program.size, 1), Teamwork{visit});
  return 0;
}

long open_teams(const Program& program, const Visits& visit) {
  teamtune::parallel_for("open teams", program.is_other ? Teams(program.size, Kokkos::AUTO) : Teams(program.size, 1),
                         Teamwork{visit}, teamtune::any_team_shape());
  return 0;
}

long per_thread(const Program& program, const Visits& visit) {
  const int items = program.size * columns;
  teamtune::parallel_for(
      "per thread", Teams(items, 1),
      KOKKOS_LAMBDA(const Member& team) {
        const int item = (team.league_rank() * team.team_size()) + team.team_rank();
        if (item < items) visit(item, team.team_size());
      },
      teamtune::one_per_thread(items));
  return 0;
}

long options(const Program& program, const Visits& visit) {
  const auto make = [&](const teamtune::SiteConfig& config) {
    return Teamwork{visit, (10 * config.size("unroll")) + (100L * config.scratch_level()) +
                               static_cast<long>(config.text("order").size() + config.text("share").size())};
  };
  teamtune::parallel_for("options", Teams(program.size, 1).set_scratch_size(1, Kokkos::PerTeam(64)),
                         teamtune::configured(make), teamtune::any_scratch_level(),
                         teamtune::option("unroll", 1, program.is_other ? 2 : 4),
                         teamtune::option("order", "up", "down"), teamtune::option("share", 100, 0.1));
  return 0;
}

long written_range(const Program& program, const Visits& visit) {
  teamtune::parallel_for(
      "written range", program.size * columns, KOKKOS_LAMBDA(int i) { visit(i); }, teamtune::simd_safe());
  return 0;
}

}  // namespace shapes

int main(int argc, char** argv) {
  using namespace shapes;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto has = [&](const char* word) { return std::count(arguments.begin(), arguments.end(), word) > 0; };
  const std::pair<const char*, long (*)(const Program&, const Visits&)> sites[] = {{"range", range},
                                                                                   {"unlabelled", unlabelled},
                                                                                   {"first wrapped", first_wrapped},
                                                                                   {"second wrapped", second_wrapped},
                                                                                   {"edited", edited},
                                                                                   {"grown", grown},
                                                                                   {"tile", tile},
                                                                                   {"rows", rows},
                                                                                   {"sum", sum},
                                                                                   {"location", location},
                                                                                   {"closed teams", closed_teams},
                                                                                   {"open teams", open_teams},
                                                                                   {"per thread", per_thread},
                                                                                   {"options", options},
                                                                                   {"written range", written_range}};
  for (const std::string& size : arguments) {
    if (size == "trace" || size == "other") continue;
    const Program program{std::stoi(size), has("trace"), has("other")};
    for (const auto& site : sites)
      program.show(site.first, [&](const Visits& visit) { return site.second(program, visit); });
  }
}
