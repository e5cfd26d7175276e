// An online tuner over kernels that only some configs suit, or that cannot be repeated: online MODE

#include <cstdio>
#include <map>
#include <teamtune/online.hpp>
#include <teamtune/team_launch.hpp>
#include <vector>

#include "../library/simulated_clock.hpp"

namespace {

int static_events = 0;
thread_local int thread_events = 0;
std::vector<int> heap_events(1000);

enum class Elsewhere : std::uint8_t { nowhere, in_static, in_thread, on_heap };

// The simulated clock is memory that the kernel changes. If a launch of no teams changes it too, that does not count.
struct Ticking {
  Ticking() = default;
  Ticking(const Ticking& /*other*/) { teamtune::test::spend(1e-6); }
  Ticking& operator=(const Ticking&) = delete;
  ~Ticking() = default;
};

struct Advance {
  Kokkos::View<int> events;
  /// Whether every thread counts, and not only a team's first.
  bool counts_threads;
  int* other_events;
  Elsewhere elsewhere;
  Ticking ticking{};

  KOKKOS_FUNCTION void operator()(const teamtune::Member& team) const {
    if (counts_threads || team.team_rank() == 0) Kokkos::atomic_add(&events(), 1);
    if (team.team_rank() > 0) return;
    if (other_events != nullptr) ++*other_events;
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
    if (elsewhere == Elsewhere::in_static) ++static_events;
    if (elsewhere == Elsewhere::in_thread) ++thread_events;
    if (elsewhere == Elsewhere::on_heap) ++heap_events[500];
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
  const std::map<std::string, Elsewhere> places{
      {"static", Elsewhere::in_static}, {"thread", Elsewhere::in_thread}, {"heap", Elsewhere::on_heap}};
  const Elsewhere elsewhere = places.contains(mode) ? places.at(mode) : Elsewhere::nowhere;
  const Kokkos::View<double*> sums("sums", 100000);
  for (int step = 0; step < 200; ++step) {
    const Advance kernel{events, mode == "wrong" || mode == "closed" || (mode == "later" && step >= 5),
                         mode == "pointer" ? &other_events : nullptr, elsewhere};
    tuner.run([&](const teamtune::Config&) {
      teamtune::Launch launch = teamtune::team_for(1, kernel);
      if (mode == "steps") launch.before([sums] { Kokkos::deep_copy(sums, 0.0); });
      return launch;
    });
  }
  std::printf("events=%d others=%d team=%s\n", teamtune::on_host(events)(),
              other_events + static_events + thread_events + heap_events[500],
              tuner.config().at("team_size").text().c_str());
}
