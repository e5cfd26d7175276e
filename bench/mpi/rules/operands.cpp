#include "mpi/rules/operands.hpp"

#include <cstring>
#include <functional>
#include <teamtune/detail/mpi_library.hpp>

namespace teamtune {
namespace {

using Word = std::uint64_t;

template <class Number>
struct [[gnu::packed]] Located {
  Number value;
  int index;
};

// Replaces each item with `next(item, its offset in bytes)`.
template <class Item, class Next>
void update_items(Packed& packed, const Next& next) {
  unsigned char* const data = packed.data();
  for (std::size_t at = 0, end = packed.size(); at + sizeof(Item) <= end; at += sizeof(Item)) {
    Item item;
    std::memcpy(&item, data + at, sizeof item);
    item = next(item, at);
    std::memcpy(data + at, &item, sizeof item);
  }
}

template <class Item, class Combine>
void combine_items(const Packed& earlier, Packed& later, const Combine& combine) {
  update_items<Item>(later, [&, data = earlier.data()](Item second, std::size_t at) {
    Item first;
    std::memcpy(&first, data + at, sizeof first);
    return static_cast<Item>(combine(first, second));
  });
}

// A word is the map x -> a x + b, with an odd a in its high half. Composing maps associates, and does not commute.
Word compose(Word first, Word second) {
  const auto slope = [](Word map) { return static_cast<std::uint32_t>(map >> 32U) | 1U; };
  const std::uint32_t offset = (slope(second) * static_cast<std::uint32_t>(first)) + static_cast<std::uint32_t>(second);
  return (static_cast<Word>(slope(first) * slope(second)) << 32U) | offset;
}

void combine(Operand operand, const Packed& earlier, Packed& later) {
  const auto extreme = [is_max = operand == Operand::double_ints](auto first, auto second) {
    const bool is_first =
        first.value == second.value ? first.index < second.index : (first.value > second.value) == is_max;
    return is_first ? first : second;
  };
  switch (operand) {
    case Operand::words:
    case Operand::own_sum:
      return combine_items<Word>(earlier, later, std::plus());
    case Operand::bytes:
      return combine_items<unsigned char>(earlier, later, std::bit_xor());
    case Operand::double_ints:
      return combine_items<Located<double>>(earlier, later, extreme);
    case Operand::short_ints:
      return combine_items<Located<short>>(earlier, later, extreme);
    case Operand::reals:
      return combine_items<double>(earlier, later, std::plus());
    case Operand::own_composition:
      return combine_items<Word>(earlier, later, compose);
  }
}

template <Operand operand>
void own_operation(void* earlier, void* later, int* count, MPI_Datatype* type) {
  Packed result = pack_elements(later, *count, *type);
  combine(operand, pack_elements(earlier, *count, *type), result);
  unpack_elements(result, later, *count, *type);
}

}  // namespace

MPI_Datatype element_of(Operand operand) {
  if (operand == Operand::bytes) return MPI_UNSIGNED_CHAR;
  if (operand == Operand::double_ints) return MPI_DOUBLE_INT;
  if (operand == Operand::short_ints) return MPI_SHORT_INT;
  return operand == Operand::reals ? MPI_DOUBLE : MPI_UINT64_T;
}

int packed_bytes(Operand operand) {
  int bytes = 0;
  detail::check_mpi(MPI_Type_size(element_of(operand), &bytes));
  return bytes;
}

Packed operands_of(Operand operand, int elements, int rank, int part) {
  const Word stream = (static_cast<Word>(rank + 1) << 48U) + (static_cast<Word>(part) << 32U);
  const auto word = [stream](std::size_t at) {
    const Word bits = (stream + at) * 0x9e3779b97f4a7c15U;
    const Word mixed = (bits ^ (bits >> 29U)) * 0xbf58476d1ce4e5b9U;
    return mixed ^ (mixed >> 32U);
  };
  // So few values that there are ties.
  const auto located = [&]<class Number>(Located<Number> /*unset*/, std::size_t at) {
    return Located<Number>{static_cast<Number>(word(at) % 5), static_cast<int>(word(at) >> 40U)};
  };
  const std::size_t bytes = static_cast<std::size_t>(elements) * packed_bytes(operand);
  Packed packed(operand == Operand::bytes ? bytes + sizeof(Word) : bytes);
  if (operand == Operand::double_ints) {
    update_items<Located<double>>(packed, located);
  } else if (operand == Operand::short_ints) {
    update_items<Located<short>>(packed, located);
  } else if (operand == Operand::reals) {
    update_items<double>(
        packed, [&](double /*unset*/, std::size_t at) { return 1 / (1 + static_cast<double>(word(at) % 1000)); });
  } else {
    update_items<Word>(packed, [&](Word /*unset*/, std::size_t at) { return word(at); });
  }
  packed.resize(bytes);
  return packed;
}

Packed reduced(Operand operand, int elements, int ranks, int part) {
  Packed result = operands_of(operand, elements, ranks - 1, part);
  for (int rank = ranks - 2; rank >= 0; --rank) combine(operand, operands_of(operand, elements, rank, part), result);
  return result;
}

ReductionHandle::ReductionHandle(Operand operand)
    : is_own_(operand == Operand::own_sum || operand == Operand::own_composition) {
  if (operand == Operand::bytes) op_ = MPI_BXOR;
  if (operand == Operand::double_ints) op_ = MPI_MAXLOC;
  if (operand == Operand::short_ints) op_ = MPI_MINLOC;
  if (operand == Operand::own_sum) detail::check_mpi(MPI_Op_create(own_operation<Operand::own_sum>, 1, &op_));
  if (operand == Operand::own_composition)
    detail::check_mpi(MPI_Op_create(own_operation<Operand::own_composition>, 0, &op_));
}

ReductionHandle::~ReductionHandle() {
  if (is_own_) MPI_Op_free(&op_);
}

}  // namespace teamtune
