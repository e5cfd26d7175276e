#include "mpi/rules/operands.hpp"

#include <cstring>
#include <functional>
#include <teamtune/detail/mpi_library.hpp>
#include <type_traits>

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

template <class Item>
void fill_items(Packed& packed, Word stream) {
  update_items<Item>(packed, [stream](Item /*unset*/, std::size_t at) -> Item {
    const Word bits = (stream + at) * 0x9e3779b97f4a7c15U;
    const Word mixed = (bits ^ (bits >> 29U)) * 0xbf58476d1ce4e5b9U;
    const Word word = mixed ^ (mixed >> 32U);
    if constexpr (std::is_class_v<Item>) {
      // So few values that there are ties.
      return {static_cast<decltype(Item::value)>(word % 5), static_cast<int>(word >> 40U)};
    } else if constexpr (std::is_floating_point_v<Item>) {
      return 1 / (1 + static_cast<double>(word % 1000));
    } else {
      return word;
    }
  });
}

template <class Item, auto combine>
void combine_items(const Packed& earlier, Packed& later) {
  update_items<Item>(later, [data = earlier.data()](Item second, std::size_t at) {
    Item first;
    std::memcpy(&first, data + at, sizeof first);
    return static_cast<Item>(combine(first, second));
  });
}

template <class Number, bool is_max>
Located<Number> extreme(Located<Number> first, Located<Number> second) {
  const bool is_first =
      first.value == second.value ? first.index < second.index : (first.value > second.value) == is_max;
  return is_first ? first : second;
}

// A word is the map x -> a x + b, with an odd a in its high half. Composing maps associates, and does not commute.
Word compose(Word first, Word second) {
  const auto slope = [](Word map) { return static_cast<std::uint32_t>(map >> 32U) | 1U; };
  const std::uint32_t offset = (slope(second) * static_cast<std::uint32_t>(first)) + static_cast<std::uint32_t>(second);
  return (static_cast<Word>(slope(first) * slope(second)) << 32U) | offset;
}

struct Arithmetic {
  MPI_Datatype element;
  MPI_Op op;
  void (*fill)(Packed&, Word stream);
  void (*combine)(const Packed& earlier, Packed& later);
};

template <class Item, auto combine, class Filler = Item>
Arithmetic arithmetic(MPI_Datatype element, MPI_Op op) {
  return {element, op, fill_items<Filler>, combine_items<Item, combine>};
}

// Words, with an operation of the program's own.
template <auto combine, bool commutes>
Arithmetic own_arithmetic() {
  MPI_User_function* const function = [](void* earlier, void* later, int* count, MPI_Datatype* type) {
    Packed first;
    Packed result;
    pack_elements(earlier, *count, *type, first);
    pack_elements(later, *count, *type, result);
    combine_items<Word, combine>(first, result);
    unpack_elements(result, later, *count, *type);
  };
  static const detail::Owned<MPI_Op, MPI_Op_free> op(detail::from_mpi<MPI_Op>(MPI_Op_create, function, commutes));
  return arithmetic<Word, combine>(MPI_UINT64_T, op.get());
}

Arithmetic arithmetic_of(Operand operand) {
  switch (operand) {
    case Operand::words:
      return arithmetic<Word, std::plus{}>(MPI_UINT64_T, MPI_SUM);
    case Operand::bytes:
      return arithmetic<unsigned char, std::bit_xor{}, Word>(MPI_UNSIGNED_CHAR, MPI_BXOR);
    case Operand::double_ints:
      return arithmetic<Located<double>, extreme<double, true>>(MPI_DOUBLE_INT, MPI_MAXLOC);
    case Operand::short_ints:
      return arithmetic<Located<short>, extreme<short, false>>(MPI_SHORT_INT, MPI_MINLOC);
    case Operand::reals:
      return arithmetic<double, std::plus{}>(MPI_DOUBLE, MPI_SUM);
    case Operand::own_sum:
      return own_arithmetic<std::plus{}, true>();
    case Operand::own_composition:
      break;
  }
  return own_arithmetic<compose, false>();
}

}  // namespace

MPI_Datatype element_of(Operand operand) { return arithmetic_of(operand).element; }

MPI_Op operation_of(Operand operand) { return arithmetic_of(operand).op; }

int packed_bytes(Operand operand) { return detail::from_mpi<int>(MPI_Type_size, element_of(operand)); }

const Packed& Operands::of(int rank, int part) {
  const std::size_t bytes = static_cast<std::size_t>(elements_) * packed_bytes(operand_);
  // Bytes are filled a word at a time.
  latest_.resize(bytes + sizeof(Word));
  arithmetic_of(operand_).fill(latest_, (static_cast<Word>(rank + 1) << 48U) + (static_cast<Word>(part) << 32U));
  latest_.resize(bytes);
  return latest_;
}

const Packed& Operands::reduced(int ranks, int part) {
  result_ = of(ranks - 1, part);
  for (int rank = ranks - 2; rank >= 0; --rank) arithmetic_of(operand_).combine(of(rank, part), result_);
  return result_;
}

}  // namespace teamtune
