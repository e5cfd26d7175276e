#include "mpi/halo.hpp"

#include <algorithm>
#include <map>

#include "mpi/messages.hpp"

namespace teamtune::kernels {

/// The largest edge up to 16 whose faces, in some whole number of fields, have exactly these bytes.
int halo_edge(std::int64_t bytes) {
  int edge = 16;
  while (bytes / 8 % (std::int64_t{edge} * edge) != 0) --edge;
  return edge;
}

double halo_memory(const Settings& problem) {
  const double bytes = problem.at("bytes").number();
  const double edge = halo_edge(static_cast<std::int64_t>(bytes));
  return bytes * (12 + (std::pow(edge + 2, 3) / (edge * edge)));
}

/// A block whose ghost cells the exchange must fill.
struct CheckedBlock {
  explicit CheckedBlock(MpiProblem& problem)
      : edge(halo_edge(problem.size("bytes"))),
        block("teamtune::halo::block", problem.size("bytes") / 8 / edge / edge, edge + 2, edge + 2, edge + 2),
        grid(problem.rank(), problem.ranks(), edge) {
    problem.source(block, grid.values(0));
    problem.expect(block, grid.values(1));
    problem.moves_bytes(6 * problem.size("bytes"));
  }

  int edge;
  Block block;
  Grid grid;
};

void halo(MpiProblem& problem) {
  const CheckedBlock own(problem);
  const Halo faces(own.grid, own.block);
  problem.tune(faces.exchange().after([&] { faces.unpack(); }));
}

TEAMTUNE_WORKLOAD(halo)
    .describe("the six faces of a 3-D block, packed from a View; bytes are per face")
    .counts("bytes", message_sizes(2 << 20))
    .quick({{{"bytes", 8}}, {{"bytes", 8 << 10}}})
    .derive(require_whole_doubles)
    .memory(halo_memory);

/// On a small grid one rank is behind several faces. Libraries disagree on the order of messages between one pair, so
/// each neighbour is one edge of the graph, and its faces travel together.
void neighbor_halo(MpiProblem& problem) {
  const CheckedBlock own(problem);
  const auto face_size = static_cast<int>(problem.size("bytes") / 8);
  const Buffer<double> out("teamtune::neighbor_halo::out", std::int64_t{6} * face_size);
  const Buffer<double> in("teamtune::neighbor_halo::in", std::int64_t{6} * face_size);
  CopyFaces pack{own.block, out.view(), true};
  CopyFaces unpack{own.block, in.view(), false};

  std::map<int, std::vector<int>> faces_by_neighbour;
  for (int face = 0; face < 6; ++face) faces_by_neighbour[own.grid.neighbour(face)].push_back(face);
  std::vector<int> neighbours;
  std::vector<int> counts;
  std::vector<int> offsets;
  for (int first = 0; auto& [neighbour, faces] : faces_by_neighbour) {
    neighbours.push_back(neighbour);
    counts.push_back(static_cast<int>(faces.size()) * face_size);
    offsets.push_back(first * face_size);
    for (int place = first; const int face : faces) pack.places[face] = place++;
    // They arrive in the order of the neighbour's own faces.
    std::ranges::sort(faces, {}, opposite);
    for (const int face : faces) unpack.places[face] = first++;
  }

  const auto degree = static_cast<int>(neighbours.size());
  const std::vector<int> weights(degree, 1);
  const detail::Communicator graph(detail::from_mpi<MPI_Comm>(MPI_Dist_graph_create_adjacent, MPI_COMM_WORLD, degree,
                                                              neighbours.data(), weights.data(), degree,
                                                              neighbours.data(), weights.data(), MPI_INFO_NULL, 0));
  problem.tune(Exchange(TEAMTUNE_COLLECTIVE(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out.outgoing(), counts,
                                            offsets, MPI_DOUBLE, in.incoming(), counts, offsets, MPI_DOUBLE))
                   .on(graph.get())
                   .before([&] { pack.launch(); })
                   .after([&] { unpack.launch(); }));
}

TEAMTUNE_WORKLOAD(neighbor_halo)
    .describe("the same faces as halo, by MPI_Neighbor_alltoallv")
    .counts("bytes", message_sizes(2 << 20))
    .quick({{{"bytes", 8 << 10}}})
    .derive(require_whole_doubles)
    .memory(halo_memory);

}  // namespace teamtune::kernels
