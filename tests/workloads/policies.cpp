// Correct workloads for RangePolicy and MDRangePolicy, and for a TeamPolicy's bounds and reducers.

#include <teamtune/mdrange.hpp>
#include <teamtune/range.hpp>
#include <teamtune/teamtune.hpp>

namespace teamtune::test {

using Counts = Kokkos::View<int*>;

// Adds one to its cell, so a cell that is missed or visited twice shows.
struct Visit {
  struct Tag {};
  Counts visits;

  KOKKOS_FUNCTION void operator()(Tag /*tag*/, std::int64_t i) const { Kokkos::atomic_add(&visits(i - 7), 1); }
};

void range_visits(RangeProblem& problem) {
  const std::int64_t count = problem.size("count");
  const Counts visits("visits", count);
  problem.reset([&] { Kokkos::deep_copy(visits, 0); });
  problem.verify(visits, 1);
  problem.tune([&](const Config&) {
    return range_for(Kokkos::RangePolicy<Visit::Tag, Kokkos::IndexType<std::int64_t>>(7, 7 + count), Visit{visits});
  });
}
TEAMTUNE_WORKLOAD(range_visits).sizes("count", {1, 20011});

struct SumIndices {
  KOKKOS_FUNCTION void operator()(int i, std::int64_t& sum) const { sum += i; }
};

void range_own_policy(RangeProblem& problem) {
  const Kokkos::View<std::int64_t, Kokkos::HostSpace> total("total");
  problem.verify(total, 49995000);
  const Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::LaunchBounds<128, 2>> policy(
      0, 10000, Kokkos::ChunkSize(8));
  problem.tune([&](const Config&) { return range_reduce(policy, SumIndices{}, total); });
}
TEAMTUNE_WORKLOAD(range_own_policy);

// Dimension d runs from d to d + 3, except the last, which is long enough to pass a GPU block's depth.
template <int Rank>
struct VisitBox {
  static constexpr int last = 67;
  Counts visits;

  template <class... Index>
  KOKKOS_FUNCTION void operator()(Index... index) const {
    const Kokkos::Array<int, Rank> point{{static_cast<int>(index)...}};
    int cell = 0;
    for (int d = 0; d < Rank; ++d) cell = (cell * (d + 1 < Rank ? 3 : last)) + point[d] - d;
    Kokkos::atomic_add(&visits(cell), 1);
  }
};

template <int Rank>
void visit_box(MDRangeProblem<Rank>& problem) {
  using Policy = Kokkos::MDRangePolicy<Kokkos::Rank<Rank>>;
  typename Policy::point_type lower{};
  typename Policy::point_type upper{};
  std::int64_t cells = 1;
  for (int d = 0; d < Rank; ++d) {
    lower[d] = d;
    upper[d] = d + (d + 1 < Rank ? 3 : VisitBox<Rank>::last);
    cells *= upper[d] - lower[d];
  }
  const Counts visits("visits", cells);
  problem.reset([&] { Kokkos::deep_copy(visits, 0); });
  problem.verify(visits, 1);
  problem.tune([&](const Config&) { return mdrange_for(Policy(lower, upper), VisitBox<Rank>{visits}); });
}

void box_2(MDRangeProblem<2>& problem) { visit_box(problem); }
void box_3(MDRangeProblem<3>& problem) { visit_box(problem); }
void box_4(MDRangeProblem<4>& problem) { visit_box(problem); }
void box_5(MDRangeProblem<5>& problem) { visit_box(problem); }
void box_6(MDRangeProblem<6>& problem) { visit_box(problem); }
TEAMTUNE_WORKLOAD(box_2);
TEAMTUNE_WORKLOAD(box_3);
TEAMTUNE_WORKLOAD(box_4);
TEAMTUNE_WORKLOAD(box_5);
TEAMTUNE_WORKLOAD(box_6);

using Peak = Kokkos::MaxLoc<double, int, Kokkos::HostSpace>;

// The largest value is at 41.
struct FindPeak {
  KOKKOS_FUNCTION static void look_at(int i, Peak::value_type& peak) {
    const double value = -(i - 41.0) * (i - 41.0);
    if (value <= peak.val) return;
    peak.val = value;
    peak.loc = i;
  }
  KOKKOS_FUNCTION void operator()(int i, int j, Peak::value_type& peak) const { look_at((i * 33) + j, peak); }
};

void verify_peak(KernelProblem& problem, Peak::value_type& peak) {
  problem.verify([&] { peak.loc = -1; }, [&] { return peak.loc == 41 ? "" : "the peak is misplaced"; });
}

void tile_own_policy(MDRangeProblem<2>& problem) {
  Peak::value_type peak;
  verify_peak(problem, peak);
  const Kokkos::MDRangePolicy<Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>> policy({0, 0}, {50, 33},
                                                                                                    {5, 3});
  problem.tune([&](const Config&) { return mdrange_reduce(policy, FindPeak{}, Peak(peak)); });
}
TEAMTUNE_WORKLOAD(tile_own_policy);

struct TeamPeak {
  KOKKOS_FUNCTION void operator()(const Member& team, Peak::value_type& peak) const {
    FindPeak::look_at(team.league_rank(), peak);
  }
};

void bounded_peak(TeamProblem& problem) {
  Peak::value_type peak;
  verify_peak(problem, peak);
  problem.tune([&](const Config& config) {
    return with_launch_bounds(config,
                              [&](auto bounds) { return team_reduce<decltype(bounds)>(100, TeamPeak{}, Peak(peak)); });
  });
}
TEAMTUNE_WORKLOAD(bounded_peak).launch_bounds();

}  // namespace teamtune::test
