// An online tuner over kernels that only some configs suit, or that cannot be repeated: online MODE

#include <cstdio>
#include <teamtune/online.hpp>
#include <teamtune/team_launch.hpp>

#include "../library/simulated_clock.hpp"

namespace {

int static_events = 0;

struct Advance {
  Kokkos::View<int> events;
  /// Whether every thread counts, and not only a team's first.
  bool counts_threads;
  int* other_events;
  bool has_static_events;

  KOKKOS_FUNCTION void operator()(const teamtune::Member& team) const {
    if (counts_threads || team.team_rank() == 0) Kokkos::atomic_add(&events(), 1);
    if (team.team_rank() > 0) return;
    if (other_events != nullptr) ++*other_events;
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
    if (has_static_events) ++static_events;
    teamtune::test::spend(0.1 / team.team_size());
#endif
  }
};

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string mode = argc > 1 ? argv[1] : "";
  const Kokkos::View<int> events("events");
  int other_events = 0;
  teamtune::OnlineOptions options;
  options.any_team_shape = mode != "closed";
  teamtune::OnlineTuner tuner("advance", {{"cells", 1}}, options);
  for (int step = 0; step < 200; ++step) {
    const Advance kernel{events, mode == "wrong" || mode == "closed" || (mode == "later" && step >= 5),
                         mode == "pointer" ? &other_events : nullptr, mode == "static"};
    tuner.run([&](const teamtune::Config&) { return teamtune::team_for(1, kernel); });
  }
  std::printf("events=%d others=%d team=%s\n", teamtune::on_host(events)(), other_events + static_events,
              tuner.config().at("team_size").text().c_str());
}
