// A program of many small kernels, each with a label of its own, on which to time `teamtune tune`:
//
//   many_sites written|instrumented KERNELS [VIEWS]
//
// The kernels take turns on 16 Views, or on as many as are given.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <teamtune/parallel.hpp>
#include <vector>

namespace {

using Field = Kokkos::View<double*>;

constexpr int cells = 2048;
constexpr int steps = 5;

double run(bool is_written, int kernels, int views) {
  std::vector<Field> fields;
  for (int view = 0; view < views; ++view)
    fields.emplace_back("field " + std::to_string(view), cells);  // NOLINT(*-inefficient-vector-operation)
  for (int turn = 0; turn < steps * kernels; ++turn) {
    const int kernel = turn % kernels;
    const Field& from = fields[kernel % views];
    const Field& to = fields[(kernel + 1) % views];
    const auto relax = KOKKOS_LAMBDA(int i) { to(i) = (0.5 * to(i)) + (0.25 * from(i)) + (i + kernel) % 7; };
    const std::string label = "relax " + std::to_string(kernel);
    if (is_written) {
      teamtune::parallel_for(label, cells, relax);
    } else {
      Kokkos::parallel_for(label, cells, relax);
    }
  }
  double sum = 0;
  for (const Field& field : fields) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
    for (int i = 0; i < cells; ++i) sum += host(i);
  }
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string how = argc > 1 ? argv[1] : "";
  const auto number = [&](int at, int otherwise) {
    return argc > at ? static_cast<int>(std::strtol(argv[at], nullptr, 10)) : otherwise;
  };
  const int kernels = number(2, 0);
  const int views = number(3, 16);
  if ((how != "written" && how != "instrumented") || kernels < 1 || kernels > 1'000'000 || views < 2 || argc > 4) {
    std::fputs("usage: many_sites written|instrumented KERNELS [VIEWS], with at least 2 Views\n", stderr);
    return 2;
  }
  std::printf("sum %.17g\n", run(how == "written", kernels, views));
}
