#pragma once

// Memory whose View we do not have. The program compiles kokkos_memory.hpp, and so hands teamtune its kernels for that.

#include <cstddef>
#include <cstdint>

namespace teamtune::detail {

/// How memory is compared. A struct is `opaque`: it is compared byte by byte, as are small integers.
enum class Element : std::uint8_t { opaque, byte, int32, uint32, int64, uint64, float32, float64, long_double };

constexpr std::size_t size_of(Element element) {
  if (element == Element::long_double) return sizeof(long double);
  if (element <= Element::byte) return 1;
  return element == Element::int32 || element == Element::uint32 || element == Element::float32 ? 4 : 8;
}

struct Memory {
  void* data = nullptr;
  std::size_t bytes = 0;
  /// Whether it is for a GPU's kernels to read.
  bool on_device = false;
};

/// An output and what it should hold, both in the output's own memory so that a check copies nothing.
struct Compared {
  Memory actual;
  const void* expected;
  Element element;
  double relative_error = 0;
  double absolute_error = 0;
  /// When set, the error allowed in each element, in place of the two above.
  const double* errors = nullptr;
};

/// A pass over a Compared, and what it returns.
enum class Pass : std::uint8_t {
  /// Makes every element wrong.
  poison,
  count_wrong,
  /// Its offset, negated.
  first_wrong,
  /// The bits of the largest difference among the finite elements that pass; not positive when there is none.
  largest_allowed,
  /// Makes each real number of the output another than the expected one, though finite and of a like size.
  spoil,
  /// The same for those that are the expected one. Counts them.
  spoil_where_equal,
  /// Of the output's bytes.
  checksum,
};

/// Of the object by which Kokkos keeps a View.
struct ViewRecord {
  /// Mangled. It has the type of the values in it.
  const char* type;
  std::size_t bytes;
};

/// Each has finished when it returns.
class MemoryCalls {
 public:
  virtual ~MemoryCalls() = default;

  /// On the device, or else on the host where a GPU reads it fastest.
  /// Throws when it does not fit.
  virtual void* allocate(std::size_t bytes, bool on_device) const = 0;
  virtual void release(const Memory& memory) const = 0;
  /// As many bytes as `to` has.
  virtual void copy(const Memory& to, const Memory& from) const = 0;
  /// Sets one result for each of `count` outputs.
  virtual void run(Pass pass, const Compared* compared, std::int64_t* results, std::size_t count) const = 0;
  virtual ViewRecord read_record(const void* record) const = 0;
};

/// Takes the calls, which must never be destroyed. Returns true, for a static variable to hold.
bool connect(const MemoryCalls& calls);

}  // namespace teamtune::detail
