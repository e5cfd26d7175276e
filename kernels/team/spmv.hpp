#pragma once

#include <map>
#include <teamtune/teamtune.hpp>

#include "sparse/csr.hpp"
#include "sparse/row_blocks.hpp"

namespace teamtune::kernels {

struct SpmvData {
  Kokkos::View<const int*> offsets, columns;
  Kokkos::View<const double*> values, x;
  Kokkos::View<double*> y;
};

struct DeviceRowBlocks {
  Kokkos::View<const RowBlock*> blocks;
  Kokkos::View<SplitRow*> split_rows;
};

/// A matrix on the device, with what is worked out once for it.
class SpmvMatrix {
 public:
  SpmvMatrix(const Csr& csr, TeamProblem& problem);

  const SpmvData& data() const { return data_; }
  Launch launch(const Config& config);

 private:
  const DeviceRowBlocks& blocks_of(int entries);

  SpmvData data_;
  std::vector<int> host_offsets_;
  std::map<int, DeviceRowBlocks> blocks_;
};

/// The matrix that a problem names.
Csr load_matrix(const std::string& matrix, int rows);

}  // namespace teamtune::kernels
