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
    if (row < y.extent_int(0)) sum_row(team, row, [&](int entry) { return product(entry); });
  }

  KOKKOS_FORCEINLINE_FUNCTION int entry_after(int entry, int distance) const {
    return smaller(entry + distance, values.extent_int(0) - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION double product(int entry) const {
    if constexpr (Ahead == Prefetch::all) TEAMTUNE_PREFETCH(&x(columns(entry_after(entry, 64))), 2);
    return values(entry) * x(columns(entry));
  }

  template <class Term>
  KOKKOS_FORCEINLINE_FUNCTION void sum_row(const Member& team, int row, const Term& term) const {
    const int first = offsets(row);
    if constexpr (Ahead != Prefetch::none) {
      for (int entry = first; entry < offsets(row + 1); entry += 8) {
        TEAMTUNE_PREFETCH(&values(entry_after(entry, 512)), 1);
        TEAMTUNE_PREFETCH(&columns(entry_after(entry, 512)), 1);
      }
    }
    const auto range = [&](int count) { return Kokkos::ThreadVectorRange(team, count); };
    const auto sum = reduce_in_lanes<Lanes, 1, double>(range, vector_length, offsets(row + 1) - first,
                                                       [&](int, int j) { return term(first + j); });
    Kokkos::single(Kokkos::PerThread(team), [&] { y(row) = sum.of[0]; });
  }
};

/// Every team gets about as many entries, however they fall into rows. With scratch, the whole team first streams
/// through its entries, without regard to rows, and leaves their products there.
template <int Lanes, Prefetch Ahead>
struct SpmvBalanced : SpmvByRows<Lanes, Ahead> {
  Kokkos::View<const RowBlock*> blocks;
  int scratch_level;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const RowBlock block = blocks(team.league_rank());
    const auto range = [&](int count) { return Kokkos::TeamVectorRange(team, count); };
    const auto product_in_block = [&](int j) { return this->product(block.first_entry + j); };
    const auto sum_rows = [&](const auto& term) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, block.rows),
                           [&](int i) { this->sum_row(team, block.first_row + i, term); });
    };

    if (block.rows <= 1) {
      const int workers = team.team_size() * this->vector_length;
      const auto sum = reduce_in_lanes<Lanes, 1, double>(range, workers, block.entries,
                                                         [&](int, int j) { return product_in_block(j); });
      Kokkos::single(Kokkos::PerTeam(team), [&] {
        if (block.rows == 1) {
          this->y(block.first_row) = sum.of[0];
        } else {
          Kokkos::atomic_add(&this->y(block.first_row), sum.of[0]);
        }
      });
    } else if (scratch_level < 0) {
      sum_rows([&](int entry) { return this->product(entry); });
    } else {
      const ScratchView<double*> products(team.team_scratch(scratch_level), block.entries);
      move_in_batches<Lanes>(range, block.entries, product_in_block, [&](int j, double value) { products(j) = value; });
      team.team_barrier();
      sum_rows([&](int entry) { return products(entry - block.first_entry); });
      leave_scratch(scratch_level);
    }
  }
};

struct ZeroRows {
  Kokkos::View<const int*> rows;
  Kokkos::View<double*> y;

  KOKKOS_FUNCTION void operator()(int i) const { y(rows(i)) = 0; }
};

template <int Lanes, Prefetch Ahead>
Launch in_blocks(const SpmvData& data, const Config& config, const RowBlocks& plan, int scratch_level) {
  return team_for(plan.blocks.size(),
                  SpmvBalanced<Lanes, Ahead>{{data, config.vector_length()}, plan.blocks, scratch_level})
      .before([zero = ZeroRows{plan.split_rows, data.y}] {
        if (zero.rows.size() > 0) Kokkos::parallel_for("teamtune::spmv::zero", zero.rows.size(), zero);
      });
}

template <class Item>
Kokkos::View<const Item*> to_device(const std::string& label, const std::vector<Item>& items) {
  const auto view = uninitialized<Kokkos::View<Item*>>(label, items.size());
  Kokkos::deep_copy(view, Kokkos::View<const Item*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

SpmvMatrix::SpmvMatrix(const Csr& csr, TeamProblem& problem)
    : data_{to_device("teamtune::spmv::offsets", csr.offsets), to_device("teamtune::spmv::columns", csr.columns),
            to_device("teamtune::spmv::values", csr.values),
            problem.random<Kokkos::View<double*>>("teamtune::spmv::x", csr.cols),
            Kokkos::View<double*>("teamtune::spmv::y", csr.rows())},
      host_offsets_(csr.offsets) {}

const RowBlocks& SpmvMatrix::blocks_of(int entries) {
  if (const auto known = blocks_.find(entries); known != blocks_.end()) return known->second;
  std::vector<RowBlock> blocks;
  std::vector<int> split_rows;
  // A row that would keep one thread busy long after its team has finished gets a team of its own.
  const int long_row = entries / 4;
  const int piece = 4 * smaller(entries, max_int_size / 4);
  bool open = false;
  for (int row = 0; row < data_.y.extent_int(0); ++row) {
    const int first = host_offsets_[row];
    const int length = host_offsets_[row + 1] - first;
    if (length > piece) {
      split_rows.push_back(row);
      for (std::int64_t done = 0; done < length; done += piece) {
        blocks.push_back({row, 0, first + static_cast<int>(done), smaller(piece, length - static_cast<int>(done))});
      }
    } else if (open && length <= long_row && blocks.back().entries + length <= entries &&
               blocks.back().rows < entries) {
      ++blocks.back().rows;
      blocks.back().entries += length;
    } else {
      blocks.push_back({row, 1, first, length});
    }
    open = length <= long_row;
  }
  return blocks_[entries] = {to_device("teamtune::spmv::blocks", blocks),
                             to_device("teamtune::spmv::split_rows", split_rows)};
}

Launch SpmvMatrix::launch(const Config& config) {
  return config.with_constant<1, 4, 8>("lanes", [&](auto lanes) -> Launch {
    const std::string form = config.text("form");
    if (form == "thread_per_row")
      return team_for(one_per_thread(data_.y.extent_int(0)), SpmvByRows<lanes()>{data_, config.vector_length()});

    const int entries = config.small_size("block");
    const RowBlocks& plan = blocks_of(entries);
    if constexpr (!on_gpu) {
      if (form == "prefetch_matrix") return in_blocks<lanes(), Prefetch::matrix>(data_, config, plan, -1);
      if (form == "prefetch_all") return in_blocks<lanes(), Prefetch::all>(data_, config, plan, -1);
    }
    return in_blocks<lanes(), Prefetch::none>(data_, config, plan, config.scratch_level())
        .scratch_per_team(ScratchView<double*>::shmem_size(entries));
  });
}

}  // namespace teamtune::kernels
