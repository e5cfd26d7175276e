// A C++17 application that prints what a table gives its RangePolicy, MDRangePolicy, reduction and library call.

#include <cstdio>
#include <teamtune/apply.hpp>
#include <teamtune/apply_call.hpp>
#include <teamtune/apply_mdrange.hpp>
#include <teamtune/apply_range.hpp>

using Extremes = Kokkos::MinMax<int, Kokkos::HostSpace>;

struct Sum {
  struct Tag {};

  KOKKOS_FUNCTION void operator()(Tag /*tag*/, int i, int& sum) const { sum += i; }
  KOKKOS_FUNCTION void operator()(int i, int j, int& sum) const { sum += i * j; }
};

struct LeagueRanks {
  KOKKOS_FUNCTION void operator()(const teamtune::Member& team, Extremes::value_type& extremes) const {
    if (team.league_rank() < extremes.min_val) extremes.min_val = team.league_rank();
    if (team.league_rank() > extremes.max_val) extremes.max_val = team.league_rank();
  }
};

void print_range() {
  const Kokkos::RangePolicy<Sum::Tag> own(1, 101, Kokkos::ChunkSize(32));
  teamtune::with_range_policy("range", {{"n", 100}}, own, [](const auto& policy) {
    using Policy = std::decay_t<decltype(policy)>;
    int sum = 0;
    Kokkos::parallel_reduce(policy, Sum{}, sum);
    std::printf("dynamic=%d chunk=%d bound=%u occupancy=%d sum=%d\n",
                int{std::is_same_v<typename Policy::schedule_type::type, Kokkos::Dynamic>},
                static_cast<int>(policy.chunk_size()), Policy::launch_bounds::maxTperB,
                int{Policy::experimental_contains_desired_occupancy}, sum);
  });
}

void print_tile() {
  const Kokkos::MDRangePolicy<Kokkos::Rank<2>> own({1, 1}, {11, 21}, {3, 5});
  int sum = 0;
  const auto policy = teamtune::mdrange_policy("mdrange", {{"n", 100}}, own, Sum{}, sum);
  Kokkos::parallel_reduce(policy, Sum{}, sum);
  std::printf("tile=%dx%d sum=%d\n", static_cast<int>(policy.m_tile[0]), static_cast<int>(policy.m_tile[1]), sum);
}

void print_team() {
  const teamtune::Choice& choice = teamtune::table().lookup("team", {{"n", 100}});
  teamtune::with_launch_bounds(choice, [&](auto bounds) {
    Extremes::value_type extremes;
    const auto policy = teamtune::reduce_policy<decltype(bounds)>(choice, 9, LeagueRanks{}, Extremes(extremes));
    Kokkos::parallel_reduce(policy, LeagueRanks{}, Extremes(extremes));
    std::printf("team=%d bound=%u ranks=%d:%d\n", policy.team_size(), decltype(bounds)::maxTperB, extremes.min_val,
                extremes.max_val);
  });
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  print_range();
  print_tile();
  print_team();
  std::printf("width=%d form=%s\n", teamtune::tuned_option("call", {{"n", 100}}, "width", 7),
              teamtune::tuned_option("call", {{"n", 100}}, "form", "own").c_str());
}
