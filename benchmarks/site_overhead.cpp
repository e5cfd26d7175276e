// What a site adds to a launch, beside the plain Kokkos call with the very same policy.
//
//   site_overhead          with no table
//   site_overhead FILE     writes a table there, and runs under it

#include <cstdlib>
#include <fstream>
#include <teamtune/apply.hpp>
#include <teamtune/parallel.hpp>

#include "common.hpp"
#include "measure/statistics.hpp"
#include "platform/kernel_types.hpp"

namespace teamtune::benchmarks {
namespace {

struct Nothing {
  template <class... Arguments>
  KOKKOS_FUNCTION void operator()(const Arguments&... /*arguments*/) const {}
};

void use_table(const char* file) {
  const Device device = this_device();
  // Only an entry that names its kernel may change a team's shape.
  const auto& teams =
      detail::kernel_type<detail::Body<false, Nothing>::Identity<Kokkos::TeamPolicy<>>, sizeof(Nothing)>;
  const std::string of_teams = R"({"kernel": ")" + identity_of(teams).name + R"("})";
  const auto entry = [&](const std::string& label, const std::string& rest) {
    return R"({"workload": ")" + label + R"(", )" + rest + R"(, "machine": "here"})";
  };
  std::ofstream(file) << R"({"format": "teamtune-table", "version": 2, "machines": [{"id": "here", "backend": ")"
                      << device.backend << R"(", "cpu": ")" << device.cpu << R"(", "gpu": ")" << device.gpu
                      << R"("}], "entries": [)"
                      << entry("a team kernel", R"("problem": {"league": 8}, "facts": )" + of_teams + R"(,
    "default": {"team_size": "auto", "vector_length": "auto", "scratch": "none"},
    "best": {"team_size": 1, "vector_length": "auto", "scratch": "none"})")
                      << ',' << entry("a range kernel", R"("problem": {"size": 8},
    "default": {"schedule": "static", "chunk_size": "auto", "occupancy": "auto", "launch_bounds": "none"},
    "best": {"schedule": "static", "chunk_size": 4, "occupancy": "auto", "launch_bounds": "none"})")
                      << ',' << entry("a lookup alone", R"("problem": {"size": 8},
    "default": {"schedule": "static", "chunk_size": "auto", "occupancy": "auto", "launch_bounds": "none"},
    "best": {"schedule": "static", "chunk_size": "auto", "occupancy": "auto", "launch_bounds": "none"})")
                      << ',' << entry("an mdrange kernel", R"("problem": {"extent_0": 4, "extent_1": 4},
    "default": {"tile_0": "auto", "tile_1": "auto"}, "best": {"tile_0": 2, "tile_1": 4})")
                      << "]}\n";
  ::setenv("TEAMTUNE_TABLE", file, 1);
  ::setenv("TEAMTUNE_STRICT", "1", 1);
}

// Few enough launches that a GPU's queue does not fill, so that this is the caller's time.
template <class Launch>
std::function<double()> sampler(Launch launch) {
  return [launch] {
    constexpr int launches = 200;
    Kokkos::fence();
    const Kokkos::Timer timer;
    for (int i = 0; i < launches; ++i) launch();
    return timer.seconds() / launches;
  };
}

// Both sides have a policy that is made already, so making the tuned one counts against us.
template <class Policy, class... Words>
void compare(const std::string& label, const Policy& own, const Policy& launched, const Words&... words) {
  const auto past_the_instrumentation = detail::direct(launched);
  const auto at_site = [&] {
    if constexpr (sizeof...(Words) == 0) {
      Kokkos::parallel_for(label, own, Nothing());
    } else {
      teamtune::parallel_for(label, own, Nothing(), words...);
    }
  };
  const auto samples = interleave(
      {sampler([&] { Kokkos::parallel_for(label, past_the_instrumentation, Nothing()); }), sampler(at_site)}, 501);
  std::vector<double> added(samples[0].size());
  std::ranges::transform(samples[1], samples[0], added.begin(), std::minus());
  std::printf("%-18s Kokkos %5.0f ns, teamtune %5.0f ns: %.3f times, and %+.0f ns a call\n", label.c_str(),
              1e9 * median(samples[0]), 1e9 * median(samples[1]), median(samples[1]) / median(samples[0]),
              1e9 * median(added));
}

void measure_sites(const char* table_file) {
  if (table_file != nullptr) use_table(table_file);
  const auto both = [&](const char* label, const auto& own, const auto& tuned, const auto&... words) {
    compare(label, own, table_file != nullptr ? tuned : own, words...);
  };
  using Box = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;
  both("a lookup alone", Kokkos::RangePolicy<>(0, 8), Kokkos::RangePolicy<>(0, 8));
  both("a team kernel", Kokkos::TeamPolicy<>(8, Kokkos::AUTO), Kokkos::TeamPolicy<>(8, 1), any_team_shape());
  both("a range kernel", Kokkos::RangePolicy<>(0, 8), Kokkos::RangePolicy<>(0, 8, Kokkos::ChunkSize(4)));
  both("an mdrange kernel", Box({0, 0}, {4, 4}), Box({0, 0}, {4, 4}, {2, 4}));
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return teamtune::benchmarks::report_errors(
      [&] { teamtune::benchmarks::measure_sites(argc > 1 ? argv[1] : nullptr); });
}
