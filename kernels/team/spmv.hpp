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
  SpmvMatrix(Csr csr, TeamProblem& problem);

  const Csr& on_host() const { return csr_; }
  const SpmvData& data() const { return data_; }
  Launch launch(const Config& config);

 private:
  struct SetUp {
    LaunchFactory launch;
    double seconds;
  };

  const DeviceRowBlocks& blocks_of(int entries);
  Launch launch_after_setup(const std::string& form, const Config& config);

  Csr csr_;
  SpmvData data_;
  std::map<int, DeviceRowBlocks> blocks_;
  /// By form and vector length.
  std::map<std::pair<std::string, int>, SetUp> set_up_;
};

/// Vector lanes share the rows of slices only where each gets so many entries in the mean.
inline constexpr std::size_t least_entries_a_lane = 8;

/// Each copies the matrix into a layout of its own. The result is empty where that does not suit the matrix.
LaunchFactory set_up_slices(const Csr& csr, const SpmvData& data, int vector_length);
LaunchFactory set_up_bands(const Csr& csr, const SpmvData& data);

template <class Item, class Allocator>
Kokkos::View<Item*> to_device(const std::string& label, const std::vector<Item, Allocator>& items) {
  const auto view = uninitialized<Kokkos::View<Item*>>(label, items.size());
  Kokkos::deep_copy(view, Kokkos::View<const Item*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

/// The matrix that a problem names.
Csr load_matrix(const std::string& matrix, int rows);

}  // namespace teamtune::kernels
