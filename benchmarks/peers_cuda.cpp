#include <cublas_v2.h>
#include <cusparse.h>

#include <memory>

#include "peers.hpp"

namespace teamtune::benchmarks {
namespace {

constexpr double one = 1;
constexpr double zero = 0;

void check(int status) {
  if (status != 0) throw RunError("a CUDA library returned status " + std::to_string(status));
}

template <class Handle, class Create, class Destroy>
auto own(const Create& create, const Destroy& destroy) {
  Handle handle{};
  check(create(&handle));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, destroy);
}

auto dense_vector(const Kokkos::View<const double*>& vector) {
  const auto create = [&](auto* out) {
    return cusparseCreateDnVec(out, vector.size(), const_cast<double*>(vector.data()), CUDA_R_64F);
  };
  return own<cusparseDnVecDescr_t>(create, cusparseDestroyDnVec);
}

// cuSPARSE gets its analysis pass outside the timing, as our balanced form does.
Peer cusparse_peer(const kernels::SpmvData& data, const char* name, cusparseSpMVAlg_t algorithm) {
  const auto handle = own<cusparseHandle_t>(cusparseCreate, cusparseDestroy);
  const auto create = [&](auto* out) {
    return cusparseCreateConstCsr(out, data.y.size(), data.x.size(), data.values.size(), data.offsets.data(),
                                  data.columns.data(), data.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  };
  const auto a = own<cusparseConstSpMatDescr_t>(create, cusparseDestroySpMat);
  const auto x = dense_vector(data.x);
  const auto y = dense_vector(data.y);
  const auto call = [=](auto function, auto* last) {
    check(function(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a.get(), x.get(), &zero, y.get(), CUDA_R_64F,
                   algorithm, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const Kokkos::View<char*> buffer("teamtune::peers::buffer", bytes + 1);
  Kokkos::fence();
  call(cusparseSpMV_preprocess, buffer.data());
  return {name, [=] { call(cusparseSpMV, buffer.data()); }};
}

}  // namespace

// cuBLAS is column-major, so it sees each of our matrices transposed.
Peers gemv_peers(const kernels::GemvData<double, Kokkos::LayoutRight>& data) {
  const auto handle = own<cublasHandle_t>(cublasCreate, cublasDestroy);
  const int rows = data.a.extent_int(0);
  const int cols = data.a.extent_int(1);
  return {{"cuBLAS", [=] {
             check(cublasDgemv(handle.get(), CUBLAS_OP_T, cols, rows, &one, data.a.data(), cols, data.x.data(), 1,
                               &zero, data.y.data(), 1));
           }}};
}

Peers spmv_peers(const kernels::SpmvData& data) {
  return {cusparse_peer(data, "cuSPARSE ALG1", CUSPARSE_SPMV_CSR_ALG1),
          cusparse_peer(data, "cuSPARSE ALG2", CUSPARSE_SPMV_CSR_ALG2)};
}

Peers batched_gemm_peers(const kernels::BatchedGemmData& data) {
  const auto handle = own<cublasHandle_t>(cublasCreate, cublasDestroy);
  const int n = data.a.extent_int(1);
  return {{"cuBLAS", [=] {
             check(cublasDgemmStridedBatched(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, data.b.data(), n,
                                             n * n, data.a.data(), n, n * n, &zero, data.c.data(), n, n * n,
                                             data.a.extent_int(0)));
           }}};
}

}  // namespace teamtune::benchmarks
