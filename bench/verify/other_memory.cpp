#include "verify/other_memory.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <mutex>
#include <sstream>
#include <teamtune/errors.hpp>

#include "platform/runtime.hpp"
#include "verify/allocations.hpp"

namespace teamtune {
namespace {

constexpr std::size_t line_bytes = 64;

struct Mapping {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  std::string rights;
};

std::vector<Mapping> all_mappings() {
  std::vector<Mapping> mappings;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    Mapping mapping;
    char dash = 0;
    if (std::istringstream(line) >> std::hex >> mapping.start >> dash >> mapping.end >> mapping.rights)
      mappings.push_back(mapping);
  }
  return mappings;
}

void cut(Stretches& stretches, std::uintptr_t start, std::uintptr_t end) {
  for (auto after = stretches.lower_bound(end); after != stretches.begin() && std::prev(after)->second > start;) {
    const auto [first, last] = *std::prev(after);
    stretches.erase(first);
    if (last > end) stretches[end] = last;
    if (first < start) stretches[first] = start;
    after = stretches.lower_bound(end);
  }
}

Stretches::value_type stack_of_this_thread() {
  pthread_attr_t own;
  void* start = nullptr;
  std::size_t bytes = 0;
  if (::pthread_getattr_np(::pthread_self(), &own) == 0) {
    ::pthread_attr_getstack(&own, &start, &bytes);
    ::pthread_attr_destroy(&own);
  }
  return {reinterpret_cast<std::uintptr_t>(start), reinterpret_cast<std::uintptr_t>(start) + bytes};
}

Stretches without_stacks_and_views() {
  pthread_attr_t usual;
  std::size_t stack_bytes = 0;
  ::pthread_attr_init(&usual);
  ::pthread_attr_getstacksize(&usual, &stack_bytes);
  ::pthread_attr_destroy(&usual);
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  // A sanitizer reserves more than there is.
  const std::size_t most_bytes = page * static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES));
  Stretches stretches;
  Mapping before;
  for (const Mapping& mapping : all_mappings()) {
    const bool has_guard = before.rights == "---p" && before.end == mapping.start && before.end - before.start == page;
    const std::uintptr_t start = mapping.start + (has_guard ? stack_bytes : 0);
    if (mapping.rights == "rw-p" && start < mapping.end && mapping.end - start < most_bytes)
      stretches[start] = mapping.end;
    before = mapping;
  }
  // The main thread's stack has no guard, and OpenMP's may have any size.
  std::mutex mutex;
  kokkos().on_each_host_thread([&](int /*thread*/) {
    const std::scoped_lock lock(mutex);
    const auto [start, end] = stack_of_this_thread();
    cut(stretches, start, end);
  });
  const Allocations allocations;
  for (const auto& [address, view] : allocations.all())
    cut(stretches, address, reinterpret_cast<std::uintptr_t>(view.memory.data) + view.memory.bytes);
  return stretches;
}

}  // namespace

Stretches writable_mappings() {
  Stretches stretches;
  for (const Mapping& mapping : all_mappings()) {
    if (mapping.rights.starts_with("rw")) stretches[mapping.start] = mapping.end;
  }
  return stretches;
}

OtherMemory::OtherMemory(const void* frame)
    : stretches_(without_stacks_and_views()), own_stack_(stack_of_this_thread()) {
  if (own_stack_.second > 0) stretches_[reinterpret_cast<std::uintptr_t>(frame)] = own_stack_.second;
  std::size_t bytes = 0;
  for (const auto& [start, end] : stretches_) bytes += (((end - start) / line_bytes) + 1) * sizeof(std::uint32_t);
  void* const mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw Skip("there is no room to see what else it changes");
  hashes_.reset(static_cast<std::uint32_t*>(mapped), [bytes](void* hashes) { ::munmap(hashes, bytes); });
  std::fill_n(hashes_.get(), bytes / sizeof(std::uint32_t), 1);
  look(false);
}

Stretches OtherMemory::unwatched() const {
  Stretches rest = writable_mappings();
  for (const auto& [start, end] : stretches_) cut(rest, start, end);
  cut(rest, own_stack_.first, own_stack_.second);
  return rest;
}

bool OtherMemory::look(bool ignores_changes) {
  bool has_changed = false;
  std::uint32_t* hash = hashes_.get();
  std::array<char, 1024 * line_bytes> piece{};
  for (const auto& [start, end] : stretches_) {
    for (std::uintptr_t at = start; at < end; at += piece.size()) {
      const iovec to{piece.data(), std::min(piece.size(), end - at)};
      const iovec from{reinterpret_cast<void*>(at), to.iov_len};  // NOLINT(performance-no-int-to-ptr)
      // Another thread may unmap it meanwhile, which this call survives.
      const ssize_t bytes = ::process_vm_readv(::getpid(), &to, 1, &from, 1, 0);
      if (bytes < 0 && errno != EFAULT) throw Skip("the system does not let teamtune see what else it changes");
      std::fill(piece.begin() + std::max<ssize_t>(bytes, 0), piece.begin() + to.iov_len, 0);
      for (std::size_t line = 0; line < to.iov_len; line += line_bytes, ++hash) {
        const std::string_view text(&piece.at(line), std::min(line_bytes, to.iov_len - line));
        const auto now = static_cast<std::uint32_t>(std::hash<std::string_view>()(text) | 1U);
        if (*hash == 0 || *hash == now) continue;
        has_changed = true;
        *hash = ignores_changes ? 0 : now;
      }
    }
  }
  return has_changed;
}

}  // namespace teamtune
