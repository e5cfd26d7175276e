#pragma once

// The part of exchange_site.hpp and apply_mpi.hpp that needs no MPI to compile.

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <teamtune/detail/message_memory.hpp>
#include <teamtune/detail/peers.hpp>
#include <teamtune/detail/site.hpp>
#include <teamtune/detail/variant.hpp>
#include <teamtune/lookup.hpp>
#include <unordered_set>
#include <vector>

namespace teamtune::detail {

/// What all ranks of an exchange know alike, once they have compared their parts.
struct AgreedExchange {
  std::string label;
  std::string library;
  int ranks = 0;
  /// Zero until `agree_on_answer` has counted them.
  mutable int nodes = 0;
  int default_variant = 0;
  /// The largest message of any rank.
  double bytes = 0;
  /// A hash of every rank's shape.
  std::uint64_t shape = 0;
  /// Whether every operation of every rank is uniform.
  bool is_uniform = false;
  /// Whether it has a collective that is not.
  bool has_other_collectives = false;
  bool has_any_collective = false;
  /// For each variant.
  std::array<Obstacle, variants.size()> obstacles{};
  /// Of this rank's part alone.
  bool has_bare_buffers = false;
  /// Zero when there are more ranks than CPUs. Only tuning asks, and only once.
  std::optional<int> cpus_per_rank{};
  /// Set when there is no site, and the application makes the calls itself: the problem that it asks about.
  std::optional<Settings> by_hand{};
  /// Null for the one that TEAMTUNE_TABLE names.
  const Table* table = nullptr;
};

struct ExchangeAnswer {
  int variant = 0;
  int partitions = 1;
  SiteMode mode = SiteMode::plain;
};

/// Collective. Rank 0 looks it up, and tells the others. Throws InputError, on every rank, for a default that cannot
/// run the exchange or a table that TEAMTUNE_STRICT refuses.
ExchangeAnswer agree_on_answer(const AgreedExchange& exchange, const Peers& ranks);

/// One rank's part in running an exchange on stand-ins, while the application waits.
class DryRun : public virtual Peers {
 public:
  /// Describes the exchange again, on stand-ins, and does not communicate. A message has no stand-in if it was made
  /// without `outgoing` or `incoming`, or if its datatype has been changed.
  virtual std::vector<MessageMemory> describe() = 0;

  /// Starts the exchange, calls its argument, and finishes.
  using Run = std::function<void(const std::function<void()>&)>;
  /// Collective.
  virtual Run bind(const Variant& variant, int partitions) const = 0;
};

/// A site's answer, and the shapes of this rank's part in which a table's variant has delivered what the default does.
class CheckedAnswer : public ExchangeAnswer {
 public:
  using Shapes = std::array<std::uint64_t, 2>;

  bool has_passed(std::uint64_t shape) const;

  /// Collective. Asks again, and checks the answer on stand-ins unless it has passed in every rank's shapes. One that
  /// fails gives way to the default. True when the answer is a new one, or now holds for another shape.
  bool renew(const AgreedExchange& exchange, const Shapes& shapes, std::uint64_t starts, DryRun& dry_run);

 private:
  /// Rank 0 warns of a failure.
  bool passes(const AgreedExchange& exchange, std::uint64_t starts, DryRun& dry_run);
  std::uint64_t key_of(std::uint64_t shape) const;

  std::unordered_set<std::uint64_t> passed_;
  /// A variant that has failed once gets no second chance at this site.
  std::array<bool, variants.size()> has_failed_{};
  std::uint64_t checks_ = 0;
};

/// On all ranks, under `teamtune tune`: tunes the exchange if that is due. `gap_seconds` is what this rank's
/// application has just spent between start and finish.
void reach_exchange(AgreedExchange& exchange, DryRun& dry_run, double gap_seconds);

/// Waits for Kokkos's kernels, if the application uses any.
void fence_if_started();

}  // namespace teamtune::detail
