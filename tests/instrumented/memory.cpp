// Kernels whose outputs are hard to find.

#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>

#include "modes.hpp"

namespace unedited {
namespace {

constexpr int length = 20000;

struct Drift {};
struct Count {};

struct Fields {
  Numbers position = ramp("position", length);
  Kokkos::View<int*> counts{"counts", length};
  Kokkos::View<float*> unused{"unused", length};
  Numbers empty{"empty", 0};

  KOKKOS_FUNCTION void operator()(Drift /*tag*/, int i) const { position(i) += 0.5; }
  KOKKOS_FUNCTION void operator()(Count /*tag*/, int i) const { counts(i) += i % 3; }

  void step() const {
    Kokkos::parallel_for(Kokkos::RangePolicy<Drift>(0, length), *this);
    Kokkos::parallel_for(Kokkos::RangePolicy<Count>(0, length), *this);
  }
};

}  // namespace

void nested_views(const Arguments& /*arguments*/) {
  using Unowned = Kokkos::View<double*, Kokkos::MemoryUnmanaged>;
  const std::vector<Numbers> owners{ramp("first", length), ramp("second", length)};
  const Kokkos::View<Unowned*> pack("pack", 2);
  const auto host = Kokkos::create_mirror_view(pack);
  for (int i = 0; i < 2; ++i) host(i) = owners[i];
  Kokkos::deep_copy(pack, host);
  Kokkos::parallel_for(
      "packed", Box<2>({0, 0}, {2, length}), KOKKOS_LAMBDA(int field, int i) { pack(field)(i) += field + 1; });
  for (const Numbers& owner : owners) print_sum(owner);
}

void members(const Arguments& /*arguments*/) {
  const Fields fields;
  fields.step();
  Kokkos::View<int*> bins("bins", 16);
  Kokkos::Experimental::ScatterView<int*> scattered(bins);
  Kokkos::parallel_for("scatter", length, KOKKOS_LAMBDA(int i) { scattered.access()(i % 16) += i % 5; });
  Kokkos::Experimental::contribute(bins, scattered);
  const Kokkos::Random_XorShift64_Pool<> pool(7);
  const Kokkos::View<int*> draws("draws", 256);
  Kokkos::parallel_for(
      "draw", 256, KOKKOS_LAMBDA(int i) {
        auto generator = pool.get_state();
        draws(i) = generator.rand(1000);
        pool.free_state(generator);
      });
  print_sum(fields.position);
  print_sum(fields.counts);
  print_sum(bins);
  print_sum(draws);
}

// The functor has only references, and the two Views take turns.
void far_views(const Arguments& arguments) {
  using Host = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
  Kokkos::View<double*, Kokkos::HostSpace> from("even", length);
  Kokkos::View<double*, Kokkos::HostSpace> to("odd", length);
  for (int step = 0; step < std::stoi(arguments.at(0)); ++step) {
    Kokkos::parallel_for("by reference", Host(0, length), [&](int i) { to(i) += from(i) + 1; });
    std::swap(from, to);
  }
  print_sum(from);
}

// It reaches its pool through a reference, and on this data draws nothing.
void far_pool(const Arguments& /*arguments*/) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::Random_XorShift64_Pool<Host> pool(1);
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", length);
  Kokkos::parallel_for("may draw", Kokkos::RangePolicy<Host>(0, length), [x, &pool](int i) {
    if (++x(i) < 5) return;
    auto generator = pool.get_state();
    x(i) = generator.drand();
    pool.free_state(generator);
  });
  print_sum(x);
}

// Just behind each empty View's header is the heap, which any launch changes.
void empty_views(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", length);
  std::vector<Numbers> kept(200);
  for (Numbers& view : kept) view = Numbers("empty", 0);
  Kokkos::parallel_for("beside empty Views", length, KOKKOS_LAMBDA(int i) { x(i) += 1; });
  print_sum(x);
}

void rewrites(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", length);
  const Numbers y = ramp("y", length);
  for (int step = 0; step < 3; ++step) {
    Kokkos::parallel_for("copy again", length, KOKKOS_LAMBDA(int i) { y(i) = x(i); });
    Kokkos::parallel_for(
        "never", length, KOKKOS_LAMBDA(int i) {
          if (x(i) < 0) y(i) = 0;
        });
  }
  print_sum(y);
}

void counted(const Arguments& /*arguments*/) {
  static int allocations = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
        allocations += std::string(label) == "x" ? 1 : 0;
      });
  Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
  const Numbers x = ramp("x", length);
  Kokkos::parallel_for("counted", length, KOKKOS_LAMBDA(int i) { x(i) += 1; });
  std::printf("allocations %d\n", allocations);
}

void foreign(const Arguments& /*arguments*/) {
  using Host = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", length);
  std::vector<int> plain(length);
  int* const counts = plain.data();
  Kokkos::parallel_for("only a vector", Host(0, length), [=](int i) { counts[i] = 1 + static_cast<int>(x(i)); });
  Kokkos::parallel_for("a vector too", Host(0, length), [=](int i) { x(i) += ++counts[i] > 0 ? 1 : 0; });
  Kokkos::parallel_for("a View", Host(0, length), [=](int i) { x(i) += 1; });
  std::printf("count %d\n", plain.back());
  print_sum(x);
}

}  // namespace unedited
