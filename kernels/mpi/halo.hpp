#pragma once

// A periodic 3-D grid with one cubic block to a rank, and the exchange of its six faces.

#include <array>
#include <teamtune/mpi.hpp>

namespace teamtune::kernels {

/// Field, then x, y and z. Cells 1 to edge are the block's own; 0 and edge + 1 are ghosts.
using Block = Kokkos::View<double****, Kokkos::LayoutRight>;

/// Copies the outermost cells of all six faces into a buffer, or a buffer into the ghost cells.
/// Face 2 d is the low side of dimension d, and face 2 d + 1 the high side.
struct CopyFaces {
  Block block;
  Kokkos::View<double*> buffer;
  bool packs;
  /// Where each face is in the buffer.
  Kokkos::Array<int, 6> places{{0, 1, 2, 3, 4, 5}};

  KOKKOS_FUNCTION void operator()(int face, int field, int u, int v) const {
    const int edge = block.extent_int(1) - 2;
    const int inward = packs ? 1 : 0;
    const int w = face % 2 == 0 ? inward : edge + 1 - inward;
    const int dimension = face / 2;
    double& cell = block(field, dimension == 0 ? w : u + 1, dimension == 0 ? u + 1 : (dimension == 1 ? w : v + 1),
                         dimension == 2 ? w : v + 1);
    double& slot = buffer((((((std::int64_t{places[face]} * block.extent_int(0)) + field) * edge) + u) * edge) + v);
    (packs ? slot : cell) = packs ? cell : slot;
  }

  void launch() const {
    if (block.size() == 0) return;
    const int edge = block.extent_int(1) - 2;
    using Range = Kokkos::MDRangePolicy<Kokkos::Rank<4, Kokkos::Iterate::Right, Kokkos::Iterate::Right>>;
    Kokkos::parallel_for("teamtune::halo::copy", Range({0, 0, 0, 0}, {6, block.extent_int(0), edge, edge}), *this);
  }
};

inline int opposite(int face) { return face % 2 == 0 ? face + 1 : face - 1; }

/// Where a rank's block lies in the whole grid. The arithmetic is done here because MPICH 4.0.2 gets
/// neighbourhood collectives wrong on small periodic communicators.
class Grid {
 public:
  Grid(int rank, int ranks, int edge) : edge_(edge) {
    MPI_Dims_create(ranks, 3, blocks_.data());
    place_ = {rank / (blocks_[1] * blocks_[2]), rank / blocks_[2] % blocks_[1], rank % blocks_[2]};
  }

  int neighbour(int face) const {
    std::array<int, 3> place = place_;
    const int dimension = face / 2;
    place[dimension] = (place[dimension] + blocks_[dimension] + (face % 2 == 0 ? -1 : 1)) % blocks_[dimension];
    return (((place[0] * blocks_[1]) + place[1]) * blocks_[2]) + place[2];
  }

  /// The whole grid's value at a cell of this block, ghosts included. It needs no communication.
  double value(int round, int field, const std::array<int, 3>& cell) const {
    std::int64_t index = 0;
    for (int d = 0; d < 3; ++d) {
      const int size = blocks_[d] * edge_;
      const int global = (place_[d] * edge_) + cell[d] - 1;
      index = (index * size) + (global < 0 ? size - 1 : (global == size ? 0 : global));
    }
    return pattern(field, round, index);
  }

  /// The field and cell at an offset into a Block.
  std::pair<int, std::array<int, 3>> locate(std::int64_t offset) const {
    const int side = edge_ + 2;
    const int cells = side * side * side;
    const auto cell = static_cast<int>(offset % cells);
    return {static_cast<int>(offset / cells), {cell / (side * side), cell / side % side, cell % side}};
  }

  /// In how many dimensions a cell lies outside the block: 0 for its own cells, 1 for the ghosts that are exchanged.
  int outside(const std::array<int, 3>& cell) const {
    int count = 0;
    for (const int i : cell) count += i == 0 || i > edge_ ? 1 : 0;
    return count;
  }

  /// For `source` and `expect`: the grid's values up to `depth` outside the block, and -1 beyond.
  auto values(int depth) const {
    return [*this, depth](int round, std::int64_t offset) {
      const auto [field, cell] = locate(offset);
      return outside(cell) <= depth ? value(round, field, cell) : -1.0;
    };
  }

 private:
  int edge_;
  std::array<int, 3> blocks_{};
  std::array<int, 3> place_{};
};

/// Packs, exchanges and unpacks the faces of a block.
class Halo {
 public:
  Halo(const Grid& grid, const Block& block)
      : grid_(grid),
        block_(block),
        face_size_(std::int64_t{block.extent_int(0)} * (block.extent_int(1) - 2) * (block.extent_int(1) - 2)),
        out_("teamtune::halo::out", 6 * face_size_),
        in_("teamtune::halo::in", 6 * face_size_) {}

  void unpack() const { CopyFaces{block_, in_.view(), false}.launch(); }

  /// The caller adds the unpacking.
  Exchange exchange() const {
    std::vector<Operation> faces;
    faces.reserve(6);
    for (int face = 0; face < 6; ++face) {
      faces.push_back(send_receive(out_.part(face * face_size_, face_size_).outgoing(), grid_.neighbour(face),
                                   in_.part(opposite(face) * face_size_, face_size_).incoming(),
                                   grid_.neighbour(opposite(face)), face));
    }
    return Exchange().before([this] { CopyFaces{block_, out_.view(), true}.launch(); }).step(faces);
  }

 private:
  Grid grid_;
  Block block_;
  std::int64_t face_size_;
  Buffer<double> out_, in_;
};

}  // namespace teamtune::kernels
