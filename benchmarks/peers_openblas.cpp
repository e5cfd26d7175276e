#include <cblas.h>

#include "peers.hpp"

namespace teamtune::benchmarks {
namespace {

// An OpenBLAS that does not know the CPU picks slow kernels, so the figures say which it took.
Peer openblas(std::function<void()> run) {
  if (openblas_get_parallel() != OPENBLAS_OPENMP)
    throw RunError("this OpenBLAS has no OpenMP, so it would not share our threads; link one that has");
  openblas_set_num_threads(ExecutionSpace().concurrency());
  return {"OpenBLAS", std::move(run), openblas_get_corename()};
}

template <class Scalar, class Layout>
Peer openblas_gemv(const kernels::GemvData<Scalar, Layout>& data) {
  constexpr bool is_right = std::is_same_v<Layout, Kokkos::LayoutRight>;
  const auto gemv = std::get<std::is_same_v<Scalar, float> ? 0 : 1>(std::pair(&cblas_sgemv, &cblas_dgemv));
  return openblas([=] {
    gemv(is_right ? CblasRowMajor : CblasColMajor, CblasNoTrans, data.a.extent_int(0), data.a.extent_int(1), 1,
         data.a.data(), static_cast<int>(data.a.stride(is_right ? 0 : 1)), data.x.data(), 1, 0, data.y.data(), 1);
  });
}

}  // namespace

Peers vendor_peers(const AnyGemv& gemv) {
  return {std::visit([](const auto& data) { return openblas_gemv(data); }, gemv)};
}

Peers vendor_peers(const kernels::SpmvData& /*data*/) { return {}; }

// Inside a parallel region, OpenBLAS starts no threads of its own.
Peers vendor_peers(const kernels::BatchedGemmData& data) {
  const int n = data.a.extent_int(1);
  return {openblas([=] {
    Kokkos::parallel_for("teamtune::peers::dgemm", data.a.extent(0), [=](std::int64_t m) {
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, &data.a(m, 0, 0), n, &data.b(m, 0, 0), n, 0,
                  &data.c(m, 0, 0), n);
    });
  })};
}

}  // namespace teamtune::benchmarks
