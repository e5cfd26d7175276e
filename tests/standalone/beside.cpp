// A site that is written by hand, beside a like lambda that only an instrumented build knows of.
// With an argument, it prints the site's team size.

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <teamtune/parallel.hpp>

int main(int argc, char** argv) {
  using Teams = Kokkos::TeamPolicy<>;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<int> size("size");
  const auto plain = KOKKOS_LAMBDA(const Teams::member_type& /*team*/) { size() = 0; };
  const auto site = KOKKOS_LAMBDA(const Teams::member_type& team) { size() = argc > 1 ? team.team_size() : 7; };
  teamtune::parallel_for("site", Teams(1, 1), site, teamtune::any_team_shape());
  std::printf("size %d\n", Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), size)());
  Kokkos::parallel_for("plain", Teams(1, 1), plain);
}
