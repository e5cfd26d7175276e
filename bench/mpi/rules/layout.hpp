#pragma once

// The ways in which a program may lay out the data of a collective, and buffers that show a write outside them.

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <teamtune/detail/mpi_library.hpp>
#include <vector>

namespace teamtune {

enum class Layout : std::uint8_t {
  /// Elements of a predefined datatype.
  plain,
  /// One element of a contiguous datatype.
  whole,
  /// Blocks with a gap after each.
  gaps,
  /// A column of a matrix, resized so that the next rank's part is the next column.
  column,
  /// Blocks with no gaps, whose lower bound is above 0.
  raised,
  /// Blocks with gaps, whose lower bound is below 0.
  lowered,
  /// Blocks that are as far from their buffer as absolute addresses are from MPI_BOTTOM.
  distant,
};

using OwnedType = detail::Owned<MPI_Datatype, MPI_Type_free>;
using Packed = std::vector<unsigned char>;

/// Every byte that is not data holds the same poison, also for some way past either end.
class LaidOutBuffer {
 public:
  /// Each of the parts has so many elements of a predefined datatype.
  LaidOutBuffer(Layout layout, MPI_Datatype element, int elements, int parts, unsigned char poison);

  /// As MPI is given them.
  void* data() { return address_of(0); }
  int count() const { return count_; }
  MPI_Datatype type() const { return type_; }

  void put(int part, const Packed& packed);
  /// The result lasts until the next call.
  const Packed& get(int part);
  /// Whether all but the data is poison still. It may spoil the data.
  bool is_intact();

 private:
  void lay_out(Layout layout, MPI_Datatype element, int element_bytes);
  void* address_of(int part);

  MPI_Datatype type_;
  int count_;
  int parts_;
  unsigned char poison_;
  int part_bytes_ = 0;
  std::optional<OwnedType> derived_;
  MPI_Aint extent_ = 0;
  MPI_Aint lower_bound_ = 0;
  std::vector<unsigned char> storage_;
  Packed packed_;
};

/// So many elements, without their gaps.
void pack_elements(const void* data, int count, MPI_Datatype type, Packed& packed);
void unpack_elements(const Packed& packed, void* data, int count, MPI_Datatype type);

}  // namespace teamtune
