// The forms of spmv that first lay the matrix out anew, in steps.

#include "sparse/steps.hpp"
#include "team/batches.hpp"
#include "team/spmv.hpp"

namespace teamtune::kernels {

template <class Code>
struct DeviceSteps {
  struct Entry {
    double value = 0;
    int first_column = 0;
    Code code = no_entry<Code>;
  };

  Kokkos::View<const GroupStart*> groups;
  Kokkos::View<const int*> targets, first_columns;
  Kokkos::View<const Code*> codes;
  Kokkos::View<const double*> values, x;
  Kokkos::View<double*> y;

  /// Calls use(code, product) for the entries in `lane` of so many steps, or of those before `end`. A code has `Shift`
  /// bits below its column.
  template <int Count, unsigned Shift, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(int first, int end, unsigned lane, const Use& use) const {
    const std::size_t at = (static_cast<std::size_t>(first) * step_entries) + lane;
    const double* const value = values.data() + at;
    const Code* const code = codes.data() + at;
    const int* const column = first_columns.data() + first;
    const auto entries = load_batch<Count>(first, 1, end, [&](int k) {
      return Entry{load_once(value + (k * step_entries)), column[k], load_once(code + (k * step_entries))};
    });
    Kokkos::Array<double, Count> xs;
    for (int k = 0; k < Count; ++k)
      xs[k] = entries[k].code != no_entry<Code> ? x(entries[k].first_column + (entries[k].code >> Shift)) : 0;
    for (int k = 0; k < Count; ++k) use(entries[k].code, entries[k].value * xs[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION int target_of(int strand) const {
    return targets.data() != nullptr ? load_once(&targets(strand)) : strand;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int target, double sum) const {
    if (target >= 0) {
      y(target) = sum;
    } else {
      Kokkos::atomic_add(&y(~target), sum);
    }
  }
};

/// A thread sums one strand, and needs nothing of the others. With one vector lane, that suits meshes, whose
/// neighbouring rows are alike. Several lanes suit long rows whose columns come in runs.
template <class Code, int Lanes, bool IsShared>
struct SpmvSliced : DeviceSteps<Code> {
  unsigned strands;
  unsigned vector_length;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const unsigned strand = (static_cast<unsigned>(team.league_rank()) * team.team_size()) + team.team_rank();
    if (strand >= strands) return;
    const std::size_t place = IsShared ? std::size_t{strand} * vector_length : strand;
    const int begin = this->groups(place / step_entries).step;
    const int end = this->groups((place / step_entries) + 1).step;
    const int target = this->target_of(strand);
    const auto add_lane = [&](unsigned lane, double& sum) {
      TEAMTUNE_UNROLL(1)
      for (int step = begin; step < end; step += Lanes)
        this->template multiply<Lanes, 0>(step, end, (place % step_entries) + lane,
                                          [&](Code, double product) { sum += product; });
    };
    double sum = 0;
    if constexpr (IsShared) {
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, vector_length), add_lane, sum);
      Kokkos::single(Kokkos::PerThread(team), [&] { this->store(target, sum); });
    } else {
      add_lane(0, sum);
      this->store(target, sum);
    }
  }
};

// Kokkos's own would first ask which kind of memory this is.
KOKKOS_FORCEINLINE_FUNCTION void add_in_scratch(double* sum, double term) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, term);
#else
  Kokkos::atomic_add(sum, term);
#endif
}

/// A team goes through its band's entries by column, and keeps the band's sums in scratch. Neighbouring threads then
/// read neighbouring parts of x, however the columns of one row are scattered.
template <int Lanes>
struct SpmvBanded : DeviceSteps<std::uint32_t> {
  int whole_rows;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const GroupStart begin = groups(team.league_rank());
    const GroupStart end = groups(team.league_rank() + 1);
    const auto strands = Kokkos::TeamThreadRange(team, end.strand - begin.strand);
    const ScratchView<double*> sums(team.team_scratch(0), end.strand - begin.strand);
    Kokkos::parallel_for(strands, [&](int i) { sums(i) = 0; });
    team.team_barrier();
    const auto add = [&](std::uint32_t code, double product) {
      if (code != no_entry<std::uint32_t>) add_in_scratch(&sums(code % (1U << strand_bits)), product);
    };
    const unsigned shares = pieces(end.step - begin.step, Lanes) * step_entries;
    TEAMTUNE_UNROLL(1)
    for (unsigned share = team.team_rank(); share < shares; share += team.team_size())
      multiply<Lanes, strand_bits>(begin.step + (share / step_entries * Lanes), end.step, share % step_entries, add);
    team.team_barrier();
    Kokkos::parallel_for(strands, [&](int i) {
      // Additions to one row of y wait for one another, so a long row's strands first add up here.
      const int strand = begin.strand + i;
      const int left = strand < whole_rows ? 1 : band_ways - ((strand - whole_rows) % band_ways);
      if (strand >= whole_rows && left < band_ways && i > 0) return;
      double sum = 0;
      for (int k = 0; k < smaller(left, end.strand - strand); ++k) sum += sums(i + k);
      store(target_of(strand), sum);
    });
  }
};

struct ZeroRows {
  Kokkos::View<const int*> rows;
  Kokkos::View<double*> y;

  KOKKOS_FUNCTION void operator()(int i) const { y(rows(i)) = 0; }
};

template <class Code>
DeviceSteps<Code> to_device(const Steps<Code>& steps, const SpmvData& data) {
  return {to_device("teamtune::spmv::groups", steps.groups),
          steps.targets.empty() ? Kokkos::View<int*>() : to_device("teamtune::spmv::targets", steps.targets),
          to_device("teamtune::spmv::first_columns", steps.first_columns),
          to_device("teamtune::spmv::codes", steps.codes),
          to_device("teamtune::spmv::step_values", steps.values),
          data.x,
          data.y};
}

// The strands of a long row add up in y.
LaunchFactory zeroing_long_rows(const std::vector<int>& rows, const SpmvData& data, LaunchFactory factory) {
  if (rows.empty()) return factory;
  return [factory = std::move(factory),
          zero = ZeroRows{to_device("teamtune::spmv::long_rows", rows), data.y}](const Config& config) {
    return factory(config).before([zero] { Kokkos::parallel_for("teamtune::spmv::zero", zero.rows.size(), zero); });
  };
}

template <class Code>
LaunchFactory sliced_with(const Steps<Code>& steps, const SpmvData& data, unsigned vector_length) {
  const auto strands = static_cast<unsigned>(steps.groups.back().strand);
  return zeroing_long_rows(steps.long_rows, data, [=, matrix = to_device(steps, data)](const Config& config) {
    return config.with_constant<1, 4, 8>("lanes", [&](auto lanes) -> Launch {
      // A CPU has only one vector lane.
      if (vector_length > 1)
        return team_for(one_per_thread(strands), SpmvSliced<Code, lanes(), on_gpu>{matrix, strands, vector_length});
      return team_for(one_per_thread(strands), SpmvSliced<Code, lanes(), false>{matrix, strands, 1});
    });
  });
}

LaunchFactory set_up_slices(const Csr& csr, const SpmvData& data, int vector_length) {
  const std::optional<Slices> slices = cut_into_slices(csr, vector_length);
  if (!slices) return {};
  return std::visit([&](const auto& steps) { return sliced_with(steps, data, vector_length); }, *slices);
}

LaunchFactory set_up_bands(const Csr& csr, const SpmvData& data) {
  // The higher a band, the closer its columns. Kokkos gives a team 40 KB on an NVIDIA GPU, and 32 KiB on a CPU.
  const int room = (Kokkos::TeamPolicy<>::scratch_size_max(0) - 1024) / static_cast<int>(sizeof(double));
  const auto steps = cut_into_bands(csr, smaller(room, 1 << strand_bits), multiprocessors());
  if (!steps) return {};
  int highest = 0;
  for (std::size_t i = 1; i < steps->groups.size(); ++i)
    highest = std::max(highest, steps->groups[i].strand - steps->groups[i - 1].strand);
  const int whole_rows = csr.rows() - static_cast<int>(steps->long_rows.size());
  return zeroing_long_rows(steps->long_rows, data, [=, matrix = to_device(*steps, data)](const Config& config) {
    return config.with_constant<1, 4, 8>("lanes", [&](auto lanes) -> Launch {
      // One step at a time would leave a thread too few loads under way.
      return team_for(matrix.groups.size() - 1, SpmvBanded<(lanes() == 1 ? 2 : lanes())>{matrix, whole_rows})
          .scratch_per_team(ScratchView<double*>::shmem_size(highest));
    });
  });
}

}  // namespace teamtune::kernels
