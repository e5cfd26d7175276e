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

/// Makes the operands of one call. A result lasts until the next is asked for, which reuses its memory.
class Operands {
 public:
  Operands(Operand operand, int elements) : operand_(operand), elements_(elements) {}

  /// What a rank has for one part. No two are alike.
  const Packed& of(int rank, int part);
  /// That part, reduced over the ranks in their order.
  const Packed& reduced(int ranks, int part);

 private:
  Operand operand_;
  int elements_;
  Packed latest_;
  Packed result_;
};

}  // namespace teamtune
