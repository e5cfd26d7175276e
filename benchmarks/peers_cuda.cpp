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
  return {"cuSPARSE", [=] { call(cusparseSpMV, buffer.data()); }, name};
}

// cuBLAS is column-major, so it sees a LayoutRight matrix transposed.
template <class Scalar, class Layout>
Peer cublas_gemv(const kernels::GemvData<Scalar, Layout>& data) {
  constexpr bool is_right = std::is_same_v<Layout, Kokkos::LayoutRight>;
  const auto gemv = std::get<std::is_same_v<Scalar, float> ? 0 : 1>(std::pair(&cublasSgemv, &cublasDgemv));
  const auto handle = own<cublasHandle_t>(cublasCreate, cublasDestroy);
  const int down = data.a.extent_int(is_right ? 1 : 0);
  const int across = data.a.extent_int(is_right ? 0 : 1);
  return {"cuBLAS", [=] {
            const Scalar alpha = 1;
            const Scalar beta = 0;
            check(gemv(handle.get(), is_right ? CUBLAS_OP_T : CUBLAS_OP_N, down, across, &alpha, data.a.data(), down,
                       data.x.data(), 1, &beta, data.y.data(), 1));
          }};
}

}  // namespace

Peers vendor_peers(const AnyGemv& gemv) {
  return {std::visit([](const auto& data) { return cublas_gemv(data); }, gemv)};
}

Peers vendor_peers(const kernels::SpmvData& data) {
  return {cusparse_peer(data, "ALG1", CUSPARSE_SPMV_CSR_ALG1), cusparse_peer(data, "ALG2", CUSPARSE_SPMV_CSR_ALG2)};
}

Peers vendor_peers(const kernels::BatchedGemmData& data) {
  const auto handle = own<cublasHandle_t>(cublasCreate, cublasDestroy);
  const int n = data.a.extent_int(1);
  return {{"cuBLAS", [=] {
             check(cublasDgemmStridedBatched(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, data.b.data(), n,
                                             n * n, data.a.data(), n, n * n, &zero, data.c.data(), n, n * n,
                                             data.a.extent_int(0)));
           }}};
}

}  // namespace teamtune::benchmarks
