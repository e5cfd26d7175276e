// One site at many sizes, and on many ranks.

#include <mpi.h>
#include <unistd.h>

#include <fstream>
#include <functional>

#include "modes.hpp"

namespace sites {

struct Square {
  Numbers x;

  KOKKOS_FUNCTION void operator()(int i) const { x(i) *= x(i); }
};

namespace {

// The default of the option `pause` is much the slowest. Returns the value that the launch had.
std::int64_t square(const std::string& label, const Numbers& x, const std::function<void()>& on_launch = [] {}) {
  std::int64_t pause = 0;
  const auto make = [&](const teamtune::SiteConfig& config) {
    pause = config.size("pause");
    spend(pause > 0 ? 8e-3 : 1e-3);
    on_launch();
    return Square{x};
  };
  teamtune::parallel_for(label, x.size(), teamtune::configured(make), teamtune::writes(x),
                         teamtune::option("pause", 300, 0));
  return pause;
}

}  // namespace

void sizes(const Arguments& arguments) {
  for (const std::string& size : arguments)
    std::printf("%s:%d\n", size.c_str(), static_cast<int>(square("square", ramp("x", std::stoi(size)))));
}

// The first launch is on a tenth of the data.
void late_start(const Arguments& /*arguments*/) {
  for (const int size : {100, 1000, 1000}) square("square", ramp("x", size));
  const Kokkos::View<int*> zeros("zeros", 100);
  teamtune::parallel_for("idle", 100, KOKKOS_LAMBDA(int i) { zeros(i) *= 2; }, teamtune::writes(zeros));
}

// huge MEBIBYTES [BALLAST]: a View of which the kernel touches only the start, and another that only takes room.
void huge(const Arguments& arguments) {
  const auto x = teamtune::uninitialized<Numbers>("x", std::stoull(arguments.at(0)) << 17U);
  const auto ballast =
      teamtune::uninitialized<Numbers>("ballast", std::stoull(arguments.back()) * (arguments.size() - 1) << 17U);
  const auto start = Kokkos::subview(x, std::pair(0, 100));
  Kokkos::deep_copy(start, 3);
  teamtune::parallel_for("huge", 100, Square{x}, teamtune::writes(x));
  print_sum(start);
}

// ranks LOG: each launch of a run that tunes adds its rank and site to the log.
void ranks(const Arguments& arguments) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::ofstream log(arguments.at(0), std::ios::app);
  const auto logged = [&](const std::string& label, const Numbers& x) {
    square(label, x, [&] {
      if (teamtune::detail::site_mode() == teamtune::detail::SiteMode::tuning)
        log << std::to_string(rank) + ' ' + label + '\n' << std::flush;
    });
  };
  const Numbers alike = ramp("alike", 1000 + (10 * rank));
  const Numbers apart = ramp("apart", 100 << (3 * rank));
  // In opposite orders, with a rank that waits in MPI while the other tunes.
  logged(rank == 0 ? "alike" : "apart", rank == 0 ? alike : apart);
  logged(rank == 0 ? "apart" : "alike", rank == 0 ? apart : alike);
  if (rank == 1) logged("lonely", alike);
  MPI_Barrier(MPI_COMM_WORLD);
  print_sum(alike);
  print_sum(apart);
  MPI_Finalize();
}

// side_by_side FOLDER: a rank that tunes a site makes the file "RANK LABEL" there, and waits until the other has one
// too.
void side_by_side(const Arguments& arguments) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto path = [&](int of, const std::string& label) {
    return arguments.at(0) + '/' + std::to_string(of) + ' ' + label;
  };
  for (const std::string label : {"first", "second", "third", "fourth"}) {
    int launches = 0;
    square(label, ramp(label, 1000 + (10 * rank)), [&] {
      if (++launches != 4 || teamtune::detail::site_mode() != teamtune::detail::SiteMode::tuning) return;
      for (const std::string& name : {label, std::string("any")}) std::ofstream(path(rank, name)).put('\n');
      while (!std::ifstream(path(1 - rank, "any"))) ::usleep(1000);
    });
  }

  // Rank 0 has nothing to work on here. The first time that it tries, rank 1 passes the site meanwhile.
  int barriers = 0;
  const auto pass_barriers = [&](int count) {
    for (; barriers < count; ++barriers) MPI_Barrier(MPI_COMM_WORLD);
  };
  pass_barriers(rank == 0 ? 1 : 2);
  const bool has_tried = std::ifstream(path(0, "tried")).good();
  if (has_tried) pass_barriers(3);
  int launches = 0;
  square("late", rank == 0 ? Numbers("late", 1000) : ramp("late", 1000), [&] {
    if (rank == 1 || has_tried || ++launches != 3) return;
    pass_barriers(3);
    std::ofstream(path(0, "tried")).put('\n');
  });
  pass_barriers(3);
  MPI_Finalize();
}

}  // namespace sites
