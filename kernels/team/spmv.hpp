#pragma once

#include <map>
#include <teamtune/teamtune.hpp>

#include "sparse/csr.hpp"

namespace teamtune::kernels {

struct SpmvData {
  Kokkos::View<const int*> offsets, columns;
  Kokkos::View<const double*> values, x;
  Kokkos::View<double*> y;
};

/// A team's work in the balanced form: some short rows, or all or part of one long row.
struct alignas(16) RowBlock {
  int first_row;
  /// Zero for part of a row.
  int rows;
  int first_entry;
  int entries;
};

struct RowBlocks {
  Kokkos::View<const RowBlock*> blocks;
  /// The rows that several blocks add into.
  Kokkos::View<const int*> split_rows;
};

/// A matrix on the device, with what is worked out once for it.
class SpmvMatrix {
 public:
  SpmvMatrix(const Csr& csr, TeamProblem& problem);

  const SpmvData& data() const { return data_; }
  Launch launch(const Config& config);

 private:
  const RowBlocks& blocks_of(int entries);

  SpmvData data_;
  std::vector<int> host_offsets_;
  std::map<int, RowBlocks> blocks_;
};

/// The matrix that a problem names.
Csr load_matrix(const std::string& matrix, int rows);

}  // namespace teamtune::kernels
