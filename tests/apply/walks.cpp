// Launches random ranges in every form that a table can name, and prints how many had each cell exactly once.

#include <cstdio>
#include <random>
#include <teamtune/apply_launch.hpp>

namespace {

template <int Rank>
struct Visit {
  Kokkos::View<int*> visits;
  Kokkos::Array<std::int64_t, Rank> lower;
  Kokkos::Array<std::int64_t, Rank> upper;

  template <class... Index>
  KOKKOS_FUNCTION std::int64_t place_of(Index... index) const {
    const std::int64_t at[] = {static_cast<std::int64_t>(index)...};
    std::int64_t place = 0;
    for (int i = 0; i < Rank; ++i) place = (place * (upper[i] - lower[i])) + at[i] - lower[i];
    return place;
  }
  template <class... Index>
  KOKKOS_FUNCTION void operator()(Index... index) const {
    Kokkos::atomic_add(&visits(place_of(index...)), 1);
  }
};

struct AddPlaces {
  Visit<2> visit;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t j, std::int64_t& sum) const {
    sum += 1 + visit.place_of(i, j);
  }
};

template <class Values>
auto any_of(std::mt19937& random, const Values& values) {
  return *(values.begin() + (random() % values.size()));
}

teamtune::Choice any_walk(std::mt19937& random, int rank) {
  using Words = std::initializer_list<const char*>;
  teamtune::Choice choice;
  choice.match = teamtune::Match::exact;
  choice.config = {
      {"launch_form", rank > 1 ? any_of(random, Words{"flat", "rows"}) : "flat"},
      {"launch_order", any_of(random, Words{"own", "reversed"})},
      {"launch_items", any_of(random, std::initializer_list<teamtune::Value>{"auto", 1, 2, 3, 64, 100000})},
      {"launch_schedule", any_of(random, Words{"static", "dynamic"})},
      {"launch_block", any_of(random, std::initializer_list<int>{64, 128, 256})},
      {"launch_bounds", any_of(random, Words{"none", "256x2"})}};
  return choice;
}

template <int Rank>
bool is_right(std::mt19937& random) {
  using Index = Kokkos::IndexType<std::int64_t>;
  Visit<Rank> visit;
  std::int64_t cells = 1;
  for (int i = 0; i < Rank; ++i) {
    // Some begin below zero, and some lie across the end of an int.
    visit.lower[i] = any_of(
        random, std::initializer_list<std::int64_t>{0, 0, 3, -5, Rank == 1 ? (std::int64_t{1} << 31) - 9 : 1000});
    visit.upper[i] = visit.lower[i] + 1 + (random() % (Rank == 1 ? 5000 : (Rank == 2 ? 300 : 7)));
    cells *= visit.upper[i] - visit.lower[i];
  }
  visit.visits = Kokkos::View<int*>("visits", cells);
  std::int64_t sum = cells * (cells + 1) / 2;
  if constexpr (Rank == 1) {
    teamtune::tuned_for(any_walk(random, 1), "", Kokkos::RangePolicy<Index>(visit.lower[0], visit.upper[0]), visit);
  } else {
    const Kokkos::MDRangePolicy<Kokkos::Rank<Rank>, Index> box(visit.lower, visit.upper);
    teamtune::tuned_for(any_walk(random, Rank), "", box, visit);
    if constexpr (Rank == 2) teamtune::tuned_reduce(any_walk(random, 2), "", box, AddPlaces{visit}, sum);
  }
  const auto visits = teamtune::on_host(visit.visits);
  return std::count(visits.data(), visits.data() + cells, 1) == cells && sum == cells * (cells + 1) / 2;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::mt19937 random(1);
  int right = 0;
  for (int round = 0; round < 200; ++round) {
    for (const bool each : {is_right<1>(random), is_right<2>(random), is_right<4>(random)}) right += each ? 1 : 0;
  }
  std::printf("right=%d\n", right);
}
