#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "team/batched_gemm.hpp"
#include "team/gemv.hpp"
#include "team/spmv.hpp"

namespace teamtune::benchmarks {

/// One way in which a library does a workload's job, on the workload's own Views. `run` need not fence.
struct Peer {
  std::string library;
  std::function<void()> run;
  /// Empty when the library has only one.
  std::string way{};
};

/// Of each library's ways, the fastest counts.
using Peers = std::vector<Peer>;

using AnyGemv =
    std::variant<kernels::GemvData<double, Kokkos::LayoutRight>, kernels::GemvData<double, Kokkos::LayoutLeft>,
                 kernels::GemvData<float, Kokkos::LayoutRight>, kernels::GemvData<float, Kokkos::LayoutLeft>>;

// The vendor's libraries: cuBLAS and cuSPARSE, or OpenBLAS.
Peers vendor_peers(const AnyGemv& gemv);
Peers vendor_peers(const kernels::SpmvData& data);
Peers vendor_peers(const kernels::BatchedGemmData& data);

// Only in a build that has found Kokkos Kernels.
Peers kokkos_kernels_peers(const AnyGemv& gemv);
Peers kokkos_kernels_peers(const kernels::SpmvData& data);
Peers kokkos_kernels_peers(const kernels::BatchedGemmData& data);

}  // namespace teamtune::benchmarks
