#include "platform/raw_memory.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <teamtune/detail/output_check.hpp>
#include <teamtune/random.hpp>

namespace teamtune {
namespace {

using DeviceSpace = ExecutionSpace::memory_space;

// On a CPU the two are one space, and `use` is compiled once.
template <class Use>
auto in_space_of(const Memory& memory, const Use& use) {
  return memory.on_device ? use(DeviceSpace()) : use(Kokkos::HostSpace());  // NOLINT(bugprone-branch-clone)
}

template <class Space>
auto bytes_of(const Memory& memory, std::size_t bytes) {
  return Kokkos::View<char*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(static_cast<char*>(memory.data), bytes);
}

// An exchange site in main may well outlive Kokkos, which then must not be given its memory back.
template <class Space>
RawBuffer allocate_in(std::size_t bytes, bool on_device) {
  using Bytes = Kokkos::View<char*, Space>;
  const std::shared_ptr<Bytes> view(new Bytes(uninitialized<Bytes>("teamtune::saved", bytes)), [](Bytes* owned) {
    if (Kokkos::is_initialized()) delete owned;
  });
  return {{view->data(), bytes, on_device}, view};
}

template <class Scalar, class Space>
detail::Compared<Scalar, Space> comparison_of(const Memory& actual, const Memory& expected) {
  return {static_cast<Scalar*>(actual.data), static_cast<const Scalar*>(expected.data),
          static_cast<std::int64_t>(actual.bytes / sizeof(Scalar))};
}

template <class Scalar>
std::string find_mismatch_of(const std::string& label, const Memory& actual, const Memory& expected,
                             const Allowance& allowance) {
  return in_space_of(actual, [&](auto space) {
    auto compared = comparison_of<Scalar, decltype(space)>(actual, expected);
    compared.relative_error = allowance.relative;
    compared.absolute_error = allowance.absolute;
    return compared.check(label);
  });
}

template <class Scalar>
double largest_difference_of(const Memory& actual, const Memory& expected) {
  return in_space_of(actual, [&](auto space) {
    auto compared = comparison_of<Scalar, decltype(space)>(actual, expected);
    compared.absolute_error = std::numeric_limits<double>::max();
    return compared.largest_difference();
  });
}

// Takes aligned words, and the bytes of a word that hangs over either end one by one.
struct Checksum {
  const unsigned char* aligned;
  std::int64_t begin;
  std::int64_t end;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum) const {
    std::uint64_t word = 0;
    if (8 * i >= begin && (8 * i) + 8 <= end) {
      word = reinterpret_cast<const std::uint64_t*>(aligned)[i];
    } else {
      for (std::int64_t at = 8 * i < begin ? begin : 8 * i; at < smaller((8 * i) + 8, end); ++at)
        word = (word << 8U) | aligned[at];
    }
    sum += mix_bits(word ^ (static_cast<std::uint64_t>(i) * 0xd6e8feb86659fd93U));
  }
};

}  // namespace

RawBuffer allocate_buffer(std::size_t bytes, bool on_device) {
  if (on_device) return allocate_in<DeviceSpace>(bytes, true);
  // Without Kokkos, which an application that only exchanges need not start. A page keeps any cache line apart.
  constexpr std::align_val_t alignment{4096};
  const std::shared_ptr<void> owner(::operator new(bytes, alignment),
                                    [](void* data) { ::operator delete(data, alignment); });
  return {{owner.get(), bytes, false}, owner};
}

RawBuffer allocate_pinned(std::size_t bytes) { return allocate_in<detail::PinnedSpace>(bytes, false); }

void copy_memory(const Memory& to, const Memory& from) {
  if (!Kokkos::is_initialized()) {
    std::copy_n(static_cast<const char*>(from.data), to.bytes, static_cast<char*>(to.data));
    return;
  }
  in_space_of(to, [&](auto to_space) {
    in_space_of(from, [&](auto from_space) {
      Kokkos::deep_copy(bytes_of<decltype(to_space)>(to, to.bytes), bytes_of<decltype(from_space)>(from, to.bytes));
    });
  });
}

std::uint64_t checksum(const Memory& memory) {
  const auto begin = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(memory.data) % 8);
  const Checksum kernel{static_cast<const unsigned char*>(memory.data) - begin, begin,
                        begin + static_cast<std::int64_t>(memory.bytes)};
  return in_space_of(memory, [&](auto space) {
    using Words = Kokkos::RangePolicy<typename decltype(space)::execution_space, Kokkos::IndexType<std::int64_t>>;
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce("teamtune::checksum", Words(0, pieces(kernel.end, 8)), kernel, sum);
    return sum;
  });
}

std::string find_mismatch(const std::string& label, const Memory& actual, const Memory& expected, Element element,
                          const Allowance& allowance) {
  switch (element) {
    case Element::float64:
      return find_mismatch_of<double>(label, actual, expected, allowance);
    case Element::float32:
      return find_mismatch_of<float>(label, actual, expected, allowance);
    case Element::int64:
      return find_mismatch_of<std::int64_t>(label, actual, expected, allowance);
    case Element::int32:
      return find_mismatch_of<std::int32_t>(label, actual, expected, allowance);
    default:
      return find_mismatch_of<unsigned char>("the bytes of " + label, actual, expected, allowance);
  }
}

double largest_difference(const Memory& actual, const Memory& expected, Element element) {
  return element == Element::float32 ? largest_difference_of<float>(actual, expected)
                                     : largest_difference_of<double>(actual, expected);
}

}  // namespace teamtune
