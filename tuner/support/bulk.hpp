#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <vector>

namespace teamtune {

/// To be released with `std::free`. Much memory comes in huge pages, since touching many small pages takes longer than
/// copying into them. Throws std::bad_alloc.
void* allocate_bulk(std::size_t bytes);

template <class Item>
struct BulkAllocator {
  using value_type = Item;

  Item* allocate(std::size_t count) { return static_cast<Item*>(allocate_bulk(count * sizeof(Item))); }
  void deallocate(Item* items, std::size_t /*count*/) { std::free(items); }  // NOLINT(*-no-malloc)
  void construct(Item* place) { ::new (place) Item; }
  bool operator==(const BulkAllocator&) const = default;
};

/// For large arrays of plain items that are filled next. Growing one leaves the new items unset, since one thread would
/// take longer to zero them than several take to fill them.
template <class Item>
using Bulk = std::vector<Item, BulkAllocator<Item>>;

}  // namespace teamtune
