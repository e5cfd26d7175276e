#pragma once

// The part of exchange_site.hpp that needs no MPI to compile.

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <teamtune/detail/message_memory.hpp>
#include <teamtune/detail/peers.hpp>
#include <teamtune/detail/site.hpp>
#include <teamtune/detail/variant.hpp>
#include <unordered_set>
#include <vector>

namespace teamtune::detail {

/// What all ranks of an exchange know alike, once they have compared their parts.
struct AgreedExchange {
  std::string label;
  std::string library;
  int ranks = 0;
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
};

struct ExchangeAnswer {
  int variant = 0;
  int partitions = 1;
  SiteMode mode = SiteMode::plain;
  /// Not empty for a table that TEAMTUNE_STRICT refuses.
  std::array<char, 512> error{};
};

/// For rank 0 to tell the others.
ExchangeAnswer answer_exchange(const AgreedExchange& exchange);

/// One rank's part in running an exchange on stand-ins, while the application waits.
class DryRun : public Peers {
 public:
  /// Describes the exchange again, on stand-ins, and does not communicate. A message has no stand-in if it was made
  /// without `outgoing` or `incoming`, or if its datatype has been changed.
  virtual std::vector<MessageMemory> describe() = 0;

  /// Starts the exchange, calls its argument, and finishes.
  using Run = std::function<void(const std::function<void()>&)>;
  /// Collective.
  virtual Run bind(const Variant& variant, int partitions) const = 0;
};

/// In production: the shapes of this rank's part in which a table's variant has delivered what the default does.
class VariantChecks {
 public:
  bool has_passed(const ExchangeAnswer& answer, std::uint64_t shape) const;

  enum class Verdict : std::uint8_t { passed_before, passed_now, refused };
  /// Collective. Checks the answer on stand-ins, unless it has passed in every rank's shapes. Rank 0 warns of a
  /// refusal.
  Verdict judge(const AgreedExchange& exchange, const ExchangeAnswer& answer,
                const std::array<std::uint64_t, 2>& shapes, std::uint64_t starts, DryRun& dry_run);

 private:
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
