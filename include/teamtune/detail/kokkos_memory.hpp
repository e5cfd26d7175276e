#pragma once

// MemoryCalls, compiled by the program against its own Kokkos. Every source file with a site pays for these kernels,
// which is why there are only three.

#include <cmath>
#include <cstring>
#include <teamtune/detail/kokkos_backend.hpp>
#include <teamtune/detail/memory.hpp>
#include <teamtune/random.hpp>

namespace teamtune::detail {

/// Takes aligned words, and the bytes of a word that hangs over either end one by one.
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

/// Each index takes `stretch` elements in a row.
struct ComparePass {
  Compared compared;
  Pass pass;
  std::int64_t elements;
  std::int64_t stretch;

  // These test the bits, because the program may be compiled with -ffast-math, which assumes there is no NaN.
  static constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52U;
  KOKKOS_FUNCTION static std::uint64_t bits_of(double value) {
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
  KOKKOS_FUNCTION static bool is_finite(double value) { return (bits_of(value) & infinity_bits) != infinity_bits; }
  KOKKOS_FUNCTION static bool is_nan(double value) { return bits_of(value) << 1U > infinity_bits << 1U; }
  KOKKOS_FUNCTION static double magnitude(double value) { return value < 0 ? -value : value; }

  template <class Scalar>
  KOKKOS_FUNCTION bool is_wrong(Scalar actual, Scalar expected, [[maybe_unused]] std::int64_t i) const {
    if constexpr (std::is_integral_v<Scalar>) {
      return actual != expected;
    } else {
      if (is_nan(expected)) return !is_nan(actual);
      if (!is_finite(actual) || !is_finite(expected)) {
        // Two long doubles may differ beyond the range of a double.
        return bits_of(actual) != bits_of(expected) ||
               (sizeof(Scalar) > sizeof(double) && actual != expected &&
                magnitude(static_cast<double>(actual / expected) - 1) > compared.relative_error);
      }
      return magnitude(static_cast<double>(actual) - static_cast<double>(expected)) >
             (compared.errors != nullptr ? compared.errors[i]
                                         : compared.absolute_error + (compared.relative_error * magnitude(expected)));
    }
  }

  template <class Scalar>
  KOKKOS_FUNCTION std::int64_t joined_with(std::int64_t index, std::int64_t value) const {
    auto* const actual = static_cast<Scalar*>(compared.actual.data);
    const auto* const expected = static_cast<const Scalar*>(compared.expected);
    const std::int64_t end = smaller(elements, (index + 1) * stretch);
    std::int64_t i = index * stretch;
    // The commonest pass has a loop of its own, which the compiler vectorises.
    for (; pass == Pass::count_wrong && i < end; ++i) value += is_wrong(actual[i], expected[i], i) ? 1 : 0;
    for (; i < end; ++i) {
      if (pass == Pass::poison) {
        if constexpr (std::is_integral_v<Scalar>) {
          actual[i] = static_cast<Scalar>(expected[i] ^ Scalar(0x55));
        } else {
          actual[i] = is_nan(expected[i]) ? Scalar(1) : static_cast<Scalar>(NAN);
        }
      } else if (is_wrong(actual[i], expected[i], i) == (pass == Pass::first_wrong)) {
        const double difference = magnitude(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
        const std::int64_t found =
            pass == Pass::first_wrong ? -i : static_cast<std::int64_t>(is_finite(difference) ? bits_of(difference) : 0);
        if (found > value) value = found;
      }
    }
    return value;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& value) const {
    const Element element = compared.element;
    if (element == Element::float64) value = joined_with<double>(index, value);
    if (element == Element::float32) value = joined_with<float>(index, value);
    if (element == Element::int64 || element == Element::uint64) value = joined_with<std::uint64_t>(index, value);
    if (element == Element::int32 || element == Element::uint32) value = joined_with<std::uint32_t>(index, value);
    if (element == Element::byte || element == Element::opaque) value = joined_with<unsigned char>(index, value);
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
    if (element == Element::long_double) value = joined_with<long double>(index, value);
#endif
  }
};

class KokkosMemory final : public MemoryCalls {
  using DeviceSpace = ExecutionSpace::memory_space;
  using HostSpace = std::conditional_t<on_gpu, Kokkos::HostSpace, DeviceSpace>;

  // On a CPU the two are one space, and `use` is compiled once.
  template <class Use>
  static auto in_space_of(const Memory& memory, const Use& use) {
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression)
    return memory.on_device ? use(DeviceSpace()) : use(HostSpace());
  }

  template <class Kernel, class Reducer>
  static void reduce(const Memory& memory, std::int64_t count, const Kernel& kernel, const Reducer& reducer) {
    in_space_of(memory, [&](auto space) {
      using Range = Kokkos::RangePolicy<typename decltype(space)::execution_space, Kokkos::IndexType<std::int64_t>>;
      Kokkos::parallel_reduce("teamtune::check", Range(0, count), kernel, reducer);
    });
  }

  // Kokkos::deep_copy does the same for such memory, and takes seconds to compile.
  template <class To, class From>
  static void copy_between(const Memory& to, const Memory& from) {
    using Copier = typename std::conditional_t<std::is_same_v<To, HostSpace>, From, To>::execution_space;
    Kokkos::fence();
    const Kokkos::Impl::DeepCopy<To, From, Copier> copying(Copier(), to.data, from.data, to.bytes);
    static_cast<void>(copying);
    Kokkos::fence();
  }

 public:
  static const MemoryCalls& get() {
    static const auto* const calls = new KokkosMemory;
    return *calls;
  }

  void* allocate(std::size_t bytes, bool on_device) const override {
    return on_device ? Kokkos::kokkos_malloc<DeviceSpace>("teamtune::saved", bytes)
                     : Kokkos::kokkos_malloc<PinnedSpace>("teamtune::staged", bytes);
  }

  void release(const Memory& memory) const override {
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): on a CPU the two are one space
    memory.on_device ? Kokkos::kokkos_free<DeviceSpace>(memory.data) : Kokkos::kokkos_free<PinnedSpace>(memory.data);
  }

  void copy(const Memory& to, const Memory& from) const override {
    in_space_of(to, [&](auto to_space) {
      using To = decltype(to_space);
      in_space_of(from, [&](auto from_space) { copy_between<To, decltype(from_space)>(to, from); });
    });
  }

  std::uint64_t checksum(const Memory& memory) const override {
    const auto begin = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(memory.data) % 8);
    const Checksum kernel{static_cast<const unsigned char*>(memory.data) - begin, begin,
                          begin + static_cast<std::int64_t>(memory.bytes)};
    std::uint64_t sum = 0;
    reduce(memory, pieces(kernel.end, 8), kernel, Kokkos::Sum<std::uint64_t, Kokkos::HostSpace>(sum));
    return sum;
  }

  std::int64_t run(Pass pass, const Compared& compared, std::int64_t elements) const override {
    const int stretch = compared.actual.on_device ? 1 : 1024;
    const ComparePass kernel{compared, pass, elements, stretch};
    std::int64_t value = 0;
    if (pass == Pass::count_wrong) {
      reduce(compared.actual, pieces(elements, stretch), kernel, Kokkos::Sum<std::int64_t, Kokkos::HostSpace>(value));
    } else {
      reduce(compared.actual, pieces(elements, stretch), kernel, Kokkos::Max<std::int64_t, Kokkos::HostSpace>(value));
    }
    return value;
  }
};

[[maybe_unused]] static const bool has_memory = connect(KokkosMemory::get());

}  // namespace teamtune::detail
