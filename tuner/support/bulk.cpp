#include "support/bulk.hpp"

#include <sys/mman.h>

namespace teamtune {

void* allocate_bulk(std::size_t bytes) {
  constexpr std::size_t huge_page = 2U << 20U;
  const std::size_t page = bytes < huge_page ? alignof(std::max_align_t) : huge_page;
  const std::size_t room = (bytes / page + 1) * page;
  void* const memory = std::aligned_alloc(page, room);
  if (memory == nullptr) throw std::bad_alloc();
  if (page == huge_page) ::madvise(memory, room, MADV_HUGEPAGE);
  return memory;
}

}  // namespace teamtune
