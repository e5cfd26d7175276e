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

// cuSPARSE gets its analysis pass outside the timing, as our forms get their set-up.
template <class Create>
std::function<void()> cusparse_product(const kernels::SpmvData& data, const Create& create,
                                       cusparseSpMVAlg_t algorithm) {
  const auto handle = own<cusparseHandle_t>(cusparseCreate, cusparseDestroy);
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
  if (algorithm != CUSPARSE_SPMV_SELL_ALG1) call(cusparseSpMV_preprocess, buffer.data());
  return [=] { call(cusparseSpMV, buffer.data()); };
}

Peer cusparse_peer(const kernels::SpmvData& data, const char* name, cusparseSpMVAlg_t algorithm) {
  const auto create = [&](auto* out) {
    return cusparseCreateConstCsr(out, data.y.size(), data.x.size(), data.values.size(), data.offsets.data(),
                                  data.columns.data(), data.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  };
  return {"cuSPARSE", cusparse_product(data, create, algorithm), name};
}

// Its sliced ELLPACK format needs a copy of the matrix, as two of our forms do. Where that would be mostly padding,
// there is no such peer.
void add_cusparse_slices(const kernels::SpmvData& data, Peers& peers) {
  constexpr int slice = 32;
  const auto offsets = on_host(data.offsets);
  const auto columns = on_host(data.columns);
  const auto values = on_host(data.values);
  const int rows = data.y.extent_int(0);
  std::vector<int> starts{0};
  std::vector<int> sliced_columns;
  std::vector<double> sliced_values;
  for (int top = 0; top < rows; top += slice) {
    for (int row = top; row < std::min(rows, top + slice); ++row) {
      const std::size_t end = starts.back() + (std::size_t{slice} * (offsets(row + 1) - offsets(row)));
      if (end > 3 * values.size()) return;
      sliced_columns.resize(std::max(end, sliced_columns.size()), -1);
      sliced_values.resize(sliced_columns.size());
      for (int i = offsets(row), at = starts.back() + row - top; i < offsets(row + 1); ++i, at += slice) {
        sliced_columns[at] = columns(i);
        sliced_values[at] = values(i);
      }
    }
    starts.push_back(static_cast<int>(sliced_columns.size()));
  }
  const std::tuple views(kernels::to_device("teamtune::peers::starts", starts),
                         kernels::to_device("teamtune::peers::columns", sliced_columns),
                         kernels::to_device("teamtune::peers::values", sliced_values));
  const auto create = [&](auto* out) {
    return cusparseCreateConstSlicedEll(out, rows, data.x.size(), values.size(), starts.back(), slice,
                                        std::get<0>(views).data(), std::get<1>(views).data(), std::get<2>(views).data(),
                                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  };
  peers.push_back({"cuSPARSE in slices",
                   [views, product = cusparse_product(data, create, CUSPARSE_SPMV_SELL_ALG1)] { product(); }});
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
  Peers peers{cusparse_peer(data, "ALG1", CUSPARSE_SPMV_CSR_ALG1), cusparse_peer(data, "ALG2", CUSPARSE_SPMV_CSR_ALG2)};
  add_cusparse_slices(data, peers);
  return peers;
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
