#include <KokkosBatched_HostLevel_Gemm.hpp>
#include <KokkosBlas2_gemv.hpp>

#include "kokkos_kernels_spmv.hpp"
#include "peers.hpp"

#if defined(KOKKOSKERNELS_ENABLE_TPL_BLAS) || defined(KOKKOSKERNELS_ENABLE_TPL_MKL) || \
    defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS) || defined(KOKKOSKERNELS_ENABLE_TPL_CUSPARSE)
#error "This Kokkos Kernels would call a vendor's library. Build one with its TPLs off."
#endif

namespace teamtune::benchmarks {
namespace {

constexpr const char* kokkos_kernels = "Kokkos Kernels";

}  // namespace

Peers kokkos_kernels_peers(const AnyGemv& gemv) {
  return {{kokkos_kernels,
           [=] { std::visit([](const auto& data) { KokkosBlas::gemv("N", 1, data.a, data.x, 0, data.y); }, gemv); }}};
}

Peers kokkos_kernels_peers(const kernels::SpmvData& data) {
  const auto peer = [&](KokkosSparse::SPMVAlgorithm algorithm, const char* way) {
    return Peer{kokkos_kernels, kokkos_kernels_spmv(algorithm, data.offsets, data.columns, data.values, data.x, data.y),
                way};
  };
  return {peer(KokkosSparse::SPMV_DEFAULT, "default"), peer(KokkosSparse::SPMV_MERGE_PATH, "merge path")};
}

Peers kokkos_kernels_peers(const kernels::BatchedGemmData& data) {
  using KokkosBatched::Trans;
  const auto handle = std::make_shared<KokkosBatched::BatchedGemmHandle>(KokkosBatched::BaseHeuristicAlgos::SQUARE);
  return {{kokkos_kernels, [=] {
             KokkosBatched::BatchedGemm<Trans::NoTranspose, Trans::NoTranspose, KokkosBatched::BatchLayout::Left>(
                 handle.get(), 1.0, data.a, data.b, 0.0, data.c);
           }}};
}

}  // namespace teamtune::benchmarks
