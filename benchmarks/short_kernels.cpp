// An instrumented program whose kernels take a few microseconds on a GPU, for short_kernel_times.py.
// With --cupti it prints how long each one runs by NVIDIA's own clock, which is what Nsight Systems shows.

#include <cupti.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace teamtune::benchmarks::short_kernels {

constexpr int launches = 2000;
bool has_cupti = false;
double traced_seconds = 0;

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 1 << 22;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t bytes) {
  for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, bytes, &record) == CUPTI_SUCCESS;) {
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    traced_seconds += 1e-9 * static_cast<double>(kernel->end - kernel->start);
  }
  std::free(buffer);
}

template <class Launch>
void repeat(const std::string& label, const Launch& launch) {
  const auto traced = [] {
    Kokkos::fence();
    if (has_cupti) cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return traced_seconds;
  };
  const double before = traced();
  for (int i = 0; i < launches; ++i) launch(label);
  if (has_cupti) std::printf("%s %.6e\n", label.c_str(), (traced() - before) / launches);
}

void run() {
  constexpr int size = 1 << 20;
  constexpr int edge = 1000;
  const Kokkos::View<double*> a("a", size);
  const Kokkos::View<double*> b("b", size);
  const Kokkos::View<double> total("total");
  Kokkos::deep_copy(b, 1.5);
  const auto scale = KOKKOS_LAMBDA(int i) { a(i) = 3 * b(i); };
  const auto iterate = KOKKOS_LAMBDA(int i) {
    double x = b(i);
    for (int step = 0; step < 1000; ++step) x = (0.999 * x) + 0.001;
    a(i) = x;
  };
  const auto smooth = KOKKOS_LAMBDA(int i, int j) { a((j * edge) + i) = b((j * edge) + i) + b((j * edge) + i + edge); };
  const auto square = KOKKOS_LAMBDA(int i, double& sum) { sum += b(i) * b(i); };
  repeat("scale", [&](const std::string& label) { Kokkos::parallel_for(label, size, scale); });
  repeat("iterate", [&](const std::string& label) { Kokkos::parallel_for(label, 1024, iterate); });
  repeat("smooth", [&](const std::string& label) {
    Kokkos::parallel_for(label, Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {edge, edge}), smooth);
  });
  repeat("sum_into_view", [&](const std::string& label) { Kokkos::parallel_reduce(label, size / 16, square, total); });
  repeat("sum_into_number", [&](const std::string& label) {
    double sum = 0;
    Kokkos::parallel_reduce(label, size / 16, square, sum);
  });
}

}  // namespace teamtune::benchmarks::short_kernels

int main(int argc, char** argv) {
  using namespace teamtune::benchmarks::short_kernels;
  has_cupti = argc > 1 && std::string_view(argv[1]) == "--cupti";
  const Kokkos::ScopeGuard kokkos;
  if (has_cupti && (cuptiActivityRegisterCallbacks(lend_buffer, read_buffer) != CUPTI_SUCCESS ||
                    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)) {
    std::fputs("CUPTI cannot trace here\n", stderr);
    return 2;
  }
  run();
}
