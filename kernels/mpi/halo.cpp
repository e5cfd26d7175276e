#include "mpi/halo.hpp"

#include "mpi/messages.hpp"

namespace teamtune::kernels {

/// The largest edge up to 16 whose faces, in some whole number of fields, have exactly these bytes.
int halo_edge(std::int64_t bytes) {
  int edge = 16;
  while (bytes / 8 % (std::int64_t{edge} * edge) != 0) --edge;
  return edge;
}

void halo(MpiProblem& problem) {
  const std::int64_t bytes = problem.size("bytes");
  const int edge = halo_edge(bytes);
  const Block block("teamtune::halo::block", bytes / 8 / edge / edge, edge + 2, edge + 2, edge + 2);
  const Grid grid(problem.rank(), problem.ranks(), edge);
  const Halo faces(grid, block);
  problem.source(block, grid.values(0));
  problem.expect(block, grid.values(1));
  problem.moves_bytes(6 * bytes);
  problem.tune(faces.exchange().after([&] { faces.unpack(); }));
}

TEAMTUNE_WORKLOAD(halo)
    .describe("the six faces of a 3-D block, packed from a View; bytes are per face")
    .sizes("bytes", message_sizes(2 << 20))
    .quick({{{"bytes", 8}}, {{"bytes", 8 << 10}}})
    .derive(require_whole_doubles)
    .memory([](const Settings& problem) {
      const double bytes = problem.at("bytes").number();
      const double edge = halo_edge(static_cast<std::int64_t>(bytes));
      return bytes * (12 + (std::pow(edge + 2, 3) / (edge * edge)));
    });

}  // namespace teamtune::kernels
