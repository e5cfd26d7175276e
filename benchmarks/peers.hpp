#pragma once

#include <functional>
#include <string>
#include <vector>

#include "team/batched_gemm.hpp"
#include "team/gemv.hpp"
#include "team/spmv.hpp"

namespace teamtune::benchmarks {

/// A vendor's way to do a workload's job on the workload's own Views. `run` need not fence.
struct Peer {
  std::string name;
  std::function<void()> run;
};

/// Each gives all the ways that the vendor offers, of which the fastest counts; none when it has none.
using Peers = std::vector<Peer>;

Peers gemv_peers(const kernels::GemvData<double, Kokkos::LayoutRight>& data);
Peers spmv_peers(const kernels::SpmvData& data);
Peers batched_gemm_peers(const kernels::BatchedGemmData& data);

}  // namespace teamtune::benchmarks
