#include "platform/raw_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <new>
#include <teamtune/detail/kernel_spec.hpp>

#include "platform/runtime.hpp"

namespace teamtune {
namespace {

constinit std::atomic<const detail::MemoryCalls*> connected_memory = nullptr;

// Whatever gives us memory to work on is declared in a header that has connected these.
const detail::MemoryCalls& memory_calls() { return *connected_memory.load(); }

// An exchange site in main may well outlive Kokkos, which then must not be given its memory back.
RawBuffer allocate_with_kokkos(std::size_t bytes, bool on_device) {
  const Memory memory{.data = memory_calls().allocate(bytes, on_device), .bytes = bytes, .on_device = on_device};
  const auto release = [memory](void* data) {
    if (data != nullptr && kokkos().is_running()) memory_calls().release(memory);
  };
  return {.memory = memory, .owner = {memory.data, release}};
}

std::int64_t elements_in(const Compared& compared) {
  return static_cast<std::int64_t>(compared.actual.bytes / size_of(compared.element));
}

std::int64_t run_pass(detail::Pass pass, const Compared& compared) {
  std::int64_t result = 0;
  memory_calls().run(pass, &compared, &result, 1);
  return result;
}

double element_at(const void* data, std::int64_t offset, const Compared& compared) {
  return with_element_type(compared.element, [&]<class Number>(Number number) {
    copy_memory({.data = &number, .bytes = sizeof number},
                {.data = const_cast<Number*>(static_cast<const Number*>(data)) + offset,
                 .on_device = compared.actual.on_device});
    return static_cast<double>(number);
  });
}

}  // namespace

bool detail::connect(const MemoryCalls& calls) {
  const MemoryCalls* none = nullptr;
  connected_memory.compare_exchange_strong(none, &calls);
  return true;
}

RawBuffer allocate_buffer(std::size_t bytes, bool on_device) {
  if (on_device) return allocate_with_kokkos(bytes, true);
  // Without Kokkos, which an application that only exchanges need not start. A page keeps any cache line apart.
  constexpr std::align_val_t alignment{4096};
  const std::shared_ptr<void> owner(::operator new(bytes, alignment),
                                    [](void* data) { ::operator delete(data, alignment); });
  return {.memory = {.data = owner.get(), .bytes = bytes}, .owner = owner};
}

RawBuffer allocate_pinned(std::size_t bytes) { return allocate_with_kokkos(bytes, false); }

void copy_memory(const Memory& to, const Memory& from) {
  if (to.bytes > 0 && kokkos().is_running()) return memory_calls().copy(to, from);
  std::copy_n(static_cast<const char*>(from.data), to.bytes, static_cast<char*>(to.data));
}

std::vector<std::int64_t> checksums(const std::vector<Memory>& parts) {
  std::vector<Compared> each;
  each.reserve(parts.size());
  for (const Memory& part : parts) each.push_back({.actual = part, .expected = nullptr, .element = Element::byte});
  std::vector<std::int64_t> sums(parts.size());
  if (!parts.empty()) memory_calls().run(detail::Pass::checksum, each.data(), sums.data(), each.size());
  return sums;
}

detail::ViewRecord read_record(const void* record) { return memory_calls().read_record(record); }

std::function<void()> make_cache_flush(std::size_t host_cache_bytes) {
  const bool is_host = backend().is_host();
  // Four times over, because replacement is not strictly by age.
  const RawBuffer buffer =
      allocate_buffer(4 * (is_host ? host_cache_bytes : kokkos().gpu_memory().cache_bytes), !is_host);
  // Pages that were never written are all one page.
  if (is_host) std::fill_n(static_cast<char*>(buffer.memory.data), buffer.memory.bytes, 1);
  // It reads rather than writes: dirty lines would be written back during the timed launch.
  return [buffer] { checksum(buffer.memory); };
}

void poison(const Compared& compared) { run_pass(detail::Pass::poison, compared); }

void spoil(const Compared& compared) { run_pass(detail::Pass::spoil, compared); }

std::int64_t spoil_where_equal(const Compared& compared) { return run_pass(detail::Pass::spoil_where_equal, compared); }

std::string find_mismatch(const std::string& label, const Compared& compared) {
  const std::int64_t count = run_pass(detail::Pass::count_wrong, compared);
  if (count == 0) return {};
  const std::int64_t first = -run_pass(detail::Pass::first_wrong, compared);
  return detail::describe_mismatch(compared.element <= Element::byte ? "the bytes of " + label : label, count,
                                   elements_in(compared), first, element_at(compared.actual.data, first, compared),
                                   element_at(compared.expected, first, compared));
}

double largest_difference(const Compared& compared) {
  return std::bit_cast<double>(std::max<std::int64_t>(0, run_pass(detail::Pass::largest_allowed, compared)));
}

std::string detail::describe_mismatch(const std::string& label, std::int64_t count, std::int64_t size,
                                      std::int64_t first, double actual, double expected) {
  return fmt::format("{} of {} values in {} are wrong; the first, at offset {}, is {} and should be {}", count, size,
                     label.empty() ? "the output" : label, first, actual, expected);
}

}  // namespace teamtune
