// Sites that show which launch they got, for the rules on what a table may change. They print that only with SHOW set.

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>

#include "modes.hpp"

namespace sites {
namespace {

void show(const char* name, int value) {
  if (std::getenv("SHOW") != nullptr) std::printf("%s=%d\n", name, value);
}

}  // namespace

// Right for any team, and four times as fast in larger ones. `Twin` makes another kernel of it.
template <bool Twin>
struct InTeams {
  Numbers x;
  Kokkos::View<int> team_size;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
      spend(team.team_size() == 1 ? 4e-3 : 1e-3);
#endif
      x(team.league_rank()) += 1;
      team_size() = team.team_size();
    });
  }
};

// teams auto|1|2 [open|twin]
void teams(const Arguments& arguments) {
  const InTeams<false> kernel{ramp("x", 1), Kokkos::View<int>("team_size")};
  const Teams own = arguments.at(0) == "auto" ? Teams(1, Kokkos::AUTO) : Teams(1, std::stoi(arguments[0]));
  const auto launch = [&](const auto& functor, const auto&... words) {
    teamtune::parallel_for("teams", own, functor, teamtune::writes(kernel.x), teamtune::workspace(kernel.team_size),
                           words...);
  };
  for (int step = 0; step < 5; ++step) {
    if (arguments.back() == "open") {
      launch(kernel, teamtune::any_team_shape());
    } else if (arguments.back() == "twin") {
      launch(InTeams<true>{kernel.x, kernel.team_size}, teamtune::any_team_shape());
    } else {
      launch(kernel);
    }
  }
  print_sum(kernel.x);
  show("team", teamtune::on_host(kernel.team_size)());
}

// owners SIZE: how many threads a range and a box give work.
void owners(const Arguments& arguments) {
  const int size = std::stoi(arguments.at(0));
  const Numbers x = ramp("x", size);
  const Kokkos::View<int*> owner("owner", size);
  const Kokkos::Experimental::UniqueToken<teamtune::ExecutionSpace> threads;
  const auto take = KOKKOS_LAMBDA(int i) {
    x(i) += 1;
    owner(i) = threads.acquire();
    threads.release(owner(i));
  };
  const auto show_owners = [&](const char* name) {
    const auto host = teamtune::on_host(owner);
    show(name, static_cast<int>(std::set<int>(host.data(), host.data() + size).size()));
  };
  teamtune::parallel_for("range", size, take, teamtune::writes(x), teamtune::workspace(owner));
  show_owners("range");
  teamtune::parallel_for(
      "box", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {size / 4, 4}),
      KOKKOS_LAMBDA(int i, int j) { take((4 * i) + j); }, teamtune::writes(x), teamtune::workspace(owner));
  show_owners("box");
}

// Reductions whose result follows the order of their terms, and one whose result does not.
void orders(const Arguments& /*arguments*/) {
  constexpr int size = 3000;
  const Numbers x = ramp("x", size);
  double sum = 0;
  teamtune::parallel_reduce("sum", size, KOKKOS_LAMBDA(int i, double& part) { part += 1 / x(i); }, sum);
  using MinLoc = Kokkos::MinLoc<double, int>;
  MinLoc::value_type last;
  const auto find_last_least = KOKKOS_LAMBDA(int i, MinLoc::value_type& least) {
    if (x(i) > least.val) return;
    least.val = x(i);
    least.loc = i;
  };
  teamtune::parallel_reduce("tie", size, find_last_least, MinLoc(last));
  double most = 0;
  teamtune::parallel_reduce(
      "most", size, KOKKOS_LAMBDA(int i, double& part) { part = x(i) > part ? x(i) : part; },
      Kokkos::Max<double>(most));
  // The two halves of the range never meet in a bin, and a thread that has done one is seldom there to help the other.
  const Numbers bins("bins", 2);
  const Kokkos::View<int*> counts("counts", 2);
  teamtune::parallel_for(
      "bins", 2048, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&bins(i / 1024), 1 / x(i)); }, teamtune::writes(bins));
  teamtune::parallel_for(
      "counts", 2048, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&counts(i / 1024), i); }, teamtune::writes(counts));
  std::printf("sum %a, least at %d, most %g\n", sum, last.loc, most);
}

// second_thread sites|views: while the first thread is at a site, another launches one too, or changes a View.
void second_thread(const Arguments& arguments) {
  const Numbers x = ramp("x", 100);
  const Numbers y = ramp("y", 100);
  std::mutex mutex;
  std::condition_variable ending;
  bool is_done = false;
  // A timed wait keeps step with the simulated clock, however seldom the thread gets a CPU.
  std::thread other([&] {
    std::unique_lock lock(mutex);
    const auto ends_within = [&](int milliseconds) {
      return ending.wait_for(lock, std::chrono::milliseconds(milliseconds), [&] { return is_done; });
    };
    while (arguments.at(0) == "views" && !ends_within(1)) y.data()[0] += 1;
    ends_within(20);
    lock.unlock();
    if (arguments[0] == "sites") teamtune::parallel_for("second", 100, Add{y, 1}, teamtune::writes(y));
  });
  teamtune::parallel_for("first", 100, Add{x, 1}, teamtune::writes(x));
  {
    const std::scoped_lock lock(mutex);
    is_done = true;
  }
  ending.notify_one();
  other.join();
  print_sum(x);
}

}  // namespace sites
