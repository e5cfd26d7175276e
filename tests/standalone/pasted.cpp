// Runs winners' plain Kokkos, which a test writes to blocks.inc, beside the launches that they stand in for.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>

namespace shapes {

struct Tagged {
  struct Tag {};
};

using Value = double;
using Counts = Kokkos::View<long*>;

struct Visit {
  Counts counts{"counts", 64 * 64 * 64};

  KOKKOS_FUNCTION void operator()(int i) const { counts(i + 5) += 1; }
  KOKKOS_FUNCTION void operator()(int i, int j) const { counts(((i + 5) * 64) + j + 5) += 1; }
  KOKKOS_FUNCTION void operator()(Tagged::Tag /*tag*/, int i, int j, int k) const {
    counts(((((i + 5) * 64) + j + 5) * 64) + k + 5) += 1;
  }
};

struct Sum {
  Visit visit;
  KOKKOS_FUNCTION void operator()(int i, int j, Value& value) const {
    visit(i, j);
    value += (3 * i) + j;
  }
};

using Signed = Kokkos::IndexType<int>;
inline auto range() { return Kokkos::RangePolicy<Signed>(-3, 5003); }
inline auto tile() { return Kokkos::MDRangePolicy<Kokkos::Rank<2>, Signed>({-2, 3}, {51, 40}); }
inline auto rows() { return Kokkos::MDRangePolicy<Kokkos::Rank<3>, Tagged::Tag, Signed>({1, -4, 2}, {14, 7, 39}); }

void compare(const Visit& own, const Visit& pasted, bool has_same_result) {
  const auto a = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), own.counts);
  const auto b = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), pasted.counts);
  std::puts(has_same_result && std::equal(a.data(), a.data() + a.size(), b.data()) ? "same" : "differs");
}

}  // namespace shapes

int main(int argc, char** argv) {
  using namespace shapes;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const char* label = "pasted";
#include "blocks.inc"
}
