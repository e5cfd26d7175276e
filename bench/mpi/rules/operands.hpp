#pragma once

// What the ranks put into a collective that is being checked, and what a reduction of it must give.

#include "mpi/rules/layout.hpp"

namespace teamtune {

/// An element, and the operation that reduces it.
enum class Operand : std::uint8_t {
  /// Added.
  words,
  /// With an exclusive or.
  bytes,
  /// With MPI_MAXLOC.
  double_ints,
  /// With MPI_MINLOC.
  short_ints,
  /// Doubles whose sum depends on the order.
  reals,
  /// Words, with an operation of the program's own that commutes, and one that does not.
  own_sum,
  own_composition,
};

MPI_Datatype element_of(Operand operand);
MPI_Op operation_of(Operand operand);
/// Without padding.
int packed_bytes(Operand operand);

/// What a rank has for one part. No two are alike.
Packed operands_of(Operand operand, int elements, int rank, int part);
/// That part, reduced over the ranks in their order.
Packed reduced(Operand operand, int elements, int ranks, int part);

}  // namespace teamtune
