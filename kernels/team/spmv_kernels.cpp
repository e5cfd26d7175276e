// y = A x for a matrix in compressed rows.

#include "team/batches.hpp"
#include "team/lanes.hpp"
#include "team/spmv.hpp"

namespace teamtune::kernels {

/// What a CPU asks for before it is needed. Asking for x too pays only where the columns are scattered.
enum class Prefetch : std::uint8_t { none, matrix, all };

/// A thread's vector lanes share each row. Suits rows of like length.
template <int Lanes, Prefetch Ahead = Prefetch::none>
struct SpmvByRows : SpmvData {
  int vector_length;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int row = (team.league_rank() * team.team_size()) + team.team_rank();
    if (row < y.extent_int(0)) sum_row(team, row);
  }

  KOKKOS_FORCEINLINE_FUNCTION int entry_after(int entry, int distance) const {
    return smaller(entry + distance, values.extent_int(0) - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION double product(int entry) const {
    if constexpr (Ahead == Prefetch::all) TEAMTUNE_PREFETCH(&x(columns(entry_after(entry, 64))), 2);
    return values(entry) * x(columns(entry));
  }

  KOKKOS_FORCEINLINE_FUNCTION void sum_row(const Member& team, int row) const {
    const int first = offsets(row);
    if constexpr (Ahead != Prefetch::none) {
      for (int entry = first; entry < offsets(row + 1); entry += 8) {
        TEAMTUNE_PREFETCH(&values(entry_after(entry, 512)), 1);
        TEAMTUNE_PREFETCH(&columns(entry_after(entry, 512)), 1);
      }
    }
    const auto range = [&](int count) { return Kokkos::ThreadVectorRange(team, count); };
    const auto sum = reduce_in_lanes<Lanes, 1, double>(range, vector_length, offsets(row + 1) - first,
                                                       [&](int, int j) { return product(first + j); });
    Kokkos::single(Kokkos::PerThread(team), [&] { y(row) = sum.of[0]; });
  }
};

/// Every team gets about as many entries, however they fall into rows.
template <int Lanes, Prefetch Ahead>
struct SpmvBalanced : SpmvByRows<Lanes, Ahead>, DeviceRowBlocks {
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const RowBlock block = blocks(team.league_rank());
    if (block.rows <= 1) {
      const auto range = [&](int count) { return Kokkos::TeamVectorRange(team, count); };
      const auto sum =
          reduce_in_lanes<Lanes, 1, double>(range, team.team_size() * this->vector_length, block.entries,
                                            [&](int, int j) { return this->product(block.first_entry + j); });
      store_long_row(team, block, sum.of[0]);
    } else {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, block.rows),
                           [&](int i) { this->sum_row(team, block.first_row + i); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_long_row(const Member& team, const RowBlock& block, double sum) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      if (block.rows == 1) {
        this->y(block.first_row) = sum;
        return;
      }
      // The last part to arrive stores the row, so that no launch has to zero it first.
      SplitRow& split = split_rows(block.first_row);
      Kokkos::atomic_add(&split.sum, sum);
      Kokkos::memory_fence();
      if (Kokkos::atomic_fetch_add(&split.parts_done, 1) + 1 < split.parts) return;
      Kokkos::memory_fence();
      this->y(split.row) = Kokkos::atomic_exchange(&split.sum, 0.0);
      split.parts_done = 0;
    });
  }
};

/// The same blocks with scratch. The whole team first streams through its entries, without regard to rows, and leaves
/// their products there. `Level` is a constant so that a GPU compiler can tell which kind of memory it is addressing.
template <int Lanes, int Level>
struct SpmvStreamed : SpmvBalanced<Lanes, Prefetch::none> {
  struct Entry {
    double value;
    int column;
  };
  struct Span {
    int begin, end;
  };
  /// So many neighbouring workers load neighbouring entries.
  static constexpr int run = on_gpu ? 32 : 1;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const RowBlock block = this->blocks(team.league_rank());
    const auto shares = Kokkos::TeamVectorRange(team, pieces(block.entries, Lanes * run) * run);
    if (block.rows <= 1) {
      double sum = 0;
      const auto add_share = [&](int share, double& part) {
        stream(block, share, [&](int /*entry*/, double product) { part += product; });
      };
      Kokkos::parallel_reduce(shares, add_share, sum);
      return this->store_long_row(team, block, sum);
    }
    // Each row's offsets are asked for a step early, so that no thread waits for them.
    Span next = span_of(block, team.team_rank());
    const ScratchView<double*> products(team.team_scratch(Level), block.entries);
    Kokkos::parallel_for(shares, [&](int share) {
      stream(block, share, [&](int entry, double product) { products(entry) = product; });
    });
    team.team_barrier();
    for (int i = team.team_rank(); i < block.rows; i += team.team_size()) {
      const int begin = next.begin - block.first_entry;
      const int end = next.end - block.first_entry;
      next = span_of(block, i + team.team_size());
      double sum = 0;
      if (this->vector_length == 1) {
        // Kokkos would make a lone lane meet with itself, which costs more than a short row.
        for (int j = begin; j < end; ++j) sum += products(j);
        this->y(block.first_row + i) = sum;
      } else {
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, begin, end), [&](int j, double& part) { part += products(j); }, sum);
        Kokkos::single(Kokkos::PerThread(team), [&] { this->y(block.first_row + i) = sum; });
      }
    }
    leave_scratch(Level);
  }

  KOKKOS_FORCEINLINE_FUNCTION Span span_of(const RowBlock& block, int i) const {
    return i < block.rows ? Span{this->offsets(block.first_row + i), this->offsets(block.first_row + i + 1)} : Span{};
  }

  /// Calls use(entry, product) for one share of a block, which is Lanes entries.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void stream(const RowBlock& block, unsigned share, const Use& use) const {
    const int first = static_cast<int>((share / run * run * Lanes) + (share % run));
    if (first >= block.entries) return;
    const double* values = this->values.data() + block.first_entry + first;
    const int* columns = this->columns.data() + block.first_entry + first;
    const int left = block.entries - first;
    const auto entries =
        load_batch<Lanes>(0, run, left, [&](int k) { return Entry{values[k * run], columns[k * run]}; });
    const auto xs = load_batch<Lanes>(0, run, left, [&](int k) { return this->x(entries[k].column); });
    for (int k = 0; k < Lanes; ++k) {
      if (k * run < left) use(first + (k * run), entries[k].value * xs[k]);
    }
  }
};

SpmvMatrix::SpmvMatrix(Csr csr, TeamProblem& problem)
    : csr_(std::move(csr)),
      data_{to_device("teamtune::spmv::offsets", csr_.offsets), to_device("teamtune::spmv::columns", csr_.columns),
            to_device("teamtune::spmv::values", csr_.values),
            problem.random<Kokkos::View<double*>>("teamtune::spmv::x", csr_.cols),
            Kokkos::View<double*>("teamtune::spmv::y", csr_.rows())} {}

const DeviceRowBlocks& SpmvMatrix::blocks_of(int entries) {
  if (const auto known = blocks_.find(entries); known != blocks_.end()) return known->second;
  const RowBlocks cut = cut_into_blocks(csr_.offsets, entries);
  return blocks_[entries] = {to_device("teamtune::spmv::blocks", cut.blocks),
                             to_device("teamtune::spmv::split_rows", cut.split_rows)};
}

Launch SpmvMatrix::launch_after_setup(const std::string& form, const Config& config) {
  const bool is_sliced = form == "sliced";
  const int length = config.vector_length();
  // Each length has a layout of its own, so only a few are on offer.
  if (is_sliced && ((length != 1 && length != 4 && length != 16) || config.scratch_level() >= 0))
    throw Skip("the sliced form is for vector_length=auto, 4 or 16, and scratch=none");
  if (!is_sliced && (length > 1 || config.scratch_level() != 0))
    throw Skip("the banded form is for vector_length=auto and scratch=level0");
  if (length > 1 && csr_.values.size() < least_entries_a_lane * length * csr_.rows())
    throw Skip("in the sliced form, these rows are too short for so many vector lanes");
  auto known = set_up_.find({form, length});
  if (known == set_up_.end()) {
    const Kokkos::Timer timer;
    LaunchFactory launch = is_sliced ? set_up_slices(csr_, data_, length) : set_up_bands(csr_, data_);
    known = set_up_.emplace(std::pair(form, length), SetUp{std::move(launch), timer.seconds()}).first;
  }
  if (!known->second.launch) throw Skip("in the " + form + " form, this matrix would be mostly padding");
  config.needs_setup(known->second.seconds);
  return known->second.launch(config);
}

Launch SpmvMatrix::launch(const Config& config) {
  const std::string form = config.text("form");
  if (form == "sliced" || form == "banded") return launch_after_setup(form, config);
  return config.with_constant<1, 4, 8>("lanes", [&](auto lanes) -> Launch {
    const int vector_length = config.vector_length();
    if (form == "thread_per_row")
      return team_for(one_per_thread(data_.y.extent_int(0)), SpmvByRows<lanes()>{data_, vector_length});

    const int entries = config.small_size("block");
    const DeviceRowBlocks& plan = blocks_of(entries);
    const std::size_t teams = plan.blocks.size();
    if constexpr (!on_gpu) {
      if (form == "prefetch_matrix")
        return team_for(teams, SpmvBalanced<lanes(), Prefetch::matrix>{{data_, vector_length}, plan});
      if (form == "prefetch_all")
        return team_for(teams, SpmvBalanced<lanes(), Prefetch::all>{{data_, vector_length}, plan});
    }
    const SpmvBalanced<lanes(), Prefetch::none> balanced{{data_, vector_length}, plan};
    if (config.scratch_level() < 0) return team_for(teams, balanced);
    Launch launch = config.scratch_level() == 0 ? team_for(teams, SpmvStreamed<lanes(), 0>{balanced})
                                                : team_for(teams, SpmvStreamed<lanes(), 1>{balanced});
    return launch.scratch_per_team(ScratchView<double*>::shmem_size(entries));
  });
}

}  // namespace teamtune::kernels
