#include "mpi/rules/layout.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace teamtune {
namespace {

using detail::check_mpi;
using detail::from_mpi;

constexpr std::ptrdiff_t guard_bytes = 256;

// Libraries copy a block at a time, so a large part in tiny blocks would be slow to check.
int blocks_in(int elements) {
  constexpr int most_blocks = 256;
  int blocks = std::clamp(elements, 1, most_blocks);
  while (elements % blocks != 0) --blocks;
  return blocks;
}

// Each takes over `inner`.
MPI_Datatype moved_by(MPI_Datatype inner, MPI_Aint bytes) {
  return from_mpi<MPI_Datatype>(MPI_Type_create_hindexed_block, 1, 1, &bytes, OwnedType(inner).get());
}

MPI_Datatype resized_to(MPI_Datatype inner, MPI_Aint extent) {
  return from_mpi<MPI_Datatype>(MPI_Type_create_resized, OwnedType(inner).get(), 0, extent);
}

bool is_all(std::span<const unsigned char> bytes, unsigned char value) {
  return bytes.empty() ||
         (bytes.front() == value && std::memcmp(bytes.data(), bytes.subspan(1).data(), bytes.size() - 1) == 0);
}

}  // namespace

LaidOutBuffer::LaidOutBuffer(Layout layout, MPI_Datatype element, int elements, int parts, unsigned char poison)
    : type_(element), count_(elements), parts_(parts), poison_(poison) {
  const int element_bytes = from_mpi<int>(MPI_Type_size, element);
  part_bytes_ = elements * element_bytes;
  if (layout != Layout::plain) lay_out(layout, element, element_bytes);
  MPI_Aint true_extent = 0;
  check_mpi(MPI_Type_get_extent(type_, &lower_bound_, &extent_));
  check_mpi(MPI_Type_get_true_extent(type_, &lower_bound_, &true_extent));
  const MPI_Aint bytes =
      part_bytes_ == 0 ? 0 : ((MPI_Aint{count_} * parts - 1) * extent_) + std::max(extent_, true_extent);
  storage_.assign(bytes + (2 * guard_bytes), poison);
}

void LaidOutBuffer::lay_out(Layout layout, MPI_Datatype element, int element_bytes) {
  const int blocks = layout == Layout::whole ? 1 : blocks_in(count_);
  const int length = count_ / blocks;
  const MPI_Aint block_bytes = MPI_Aint{length} * element_bytes;
  if (layout == Layout::column) {
    check_mpi(MPI_Type_create_hvector(blocks, length, block_bytes * std::max(parts_, 2), element, &type_));
    type_ = resized_to(type_, block_bytes);
  } else {
    check_mpi(MPI_Type_contiguous(length, element, &type_));
  }
  if (layout == Layout::gaps || layout == Layout::lowered) type_ = resized_to(type_, block_bytes + element_bytes);
  constexpr MPI_Aint near = 24;
  constexpr MPI_Aint far = MPI_Aint{1} << 40U;
  if (layout == Layout::raised) type_ = moved_by(type_, near);
  if (layout == Layout::lowered) type_ = moved_by(type_, -near);
  if (layout == Layout::distant) type_ = moved_by(type_, far);
  check_mpi(MPI_Type_commit(&type_));
  derived_.emplace(type_);
  // Libraries return at once for a count of 0, and then hang whatever the algorithm if another rank's is not.
  count_ = std::min(count_, layout == Layout::column ? 1 : blocks);
}

void* LaidOutBuffer::address_of(int part) {
  const MPI_Aint offset = (MPI_Aint{part} * count_ * extent_) - (part_bytes_ == 0 ? 0 : lower_bound_);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the storage
  return reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(&storage_[guard_bytes]) + offset);
}

void LaidOutBuffer::put(int part, const Packed& packed) { unpack_elements(packed, address_of(part), count_, type_); }

const Packed& LaidOutBuffer::get(int part) {
  pack_elements(address_of(part), count_, type_, packed_);
  return packed_;
}

bool LaidOutBuffer::is_intact() {
  const std::span all(storage_);
  // A predefined datatype has no gaps. A pair's padding belongs to its struct, and a library may copy it.
  if (!derived_) return is_all(all.first(guard_bytes), poison_) && is_all(all.last(guard_bytes), poison_);
  packed_.assign(part_bytes_, poison_);
  for (int part = 0; part < parts_; ++part) put(part, packed_);
  return is_all(all, poison_);
}

void pack_elements(const void* data, int count, MPI_Datatype type, Packed& packed) {
  const int bytes = from_mpi<int>(MPI_Type_size, type);
  packed.resize(static_cast<std::size_t>(bytes) * count);
  int position = 0;
  if (!packed.empty()) check_mpi(MPI_Pack(data, count, type, packed.data(), bytes * count, &position, MPI_COMM_SELF));
}

void unpack_elements(const Packed& packed, void* data, int count, MPI_Datatype type) {
  int position = 0;
  if (packed.empty()) return;
  check_mpi(MPI_Unpack(packed.data(), static_cast<int>(packed.size()), &position, data, count, type, MPI_COMM_SELF));
}

}  // namespace teamtune
