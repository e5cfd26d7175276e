#include <cblas.h>

#include "peers.hpp"

namespace teamtune::benchmarks {

Peers gemv_peers(const kernels::GemvData<double, Kokkos::LayoutRight>& data) {
  openblas_set_num_threads(ExecutionSpace().concurrency());
  const int rows = data.a.extent_int(0);
  const int cols = data.a.extent_int(1);
  return {{std::string("OpenBLAS ") + openblas_get_corename(), [=] {
             cblas_dgemv(CblasRowMajor, CblasNoTrans, rows, cols, 1, data.a.data(), cols, data.x.data(), 1, 0,
                         data.y.data(), 1);
           }}};
}

Peers spmv_peers(const kernels::SpmvData& /*data*/) { return {}; }

Peers batched_gemm_peers(const kernels::BatchedGemmData& /*data*/) { return {}; }

}  // namespace teamtune::benchmarks
