#pragma once

#include <functional>
#include <teamtune/detail/requests.hpp>
#include <teamtune/exchange.hpp>

#include "launch/exchange/variant.hpp"
#include "mpi/exchange/algorithm.hpp"
#include "mpi/world.hpp"

namespace teamtune {

inline constexpr const char* strict_hint = "mpi_assert_strict_persistent_collective_ordering";

/// Work to do while the first step is under way. Its argument lets MPI make progress.
using Overlap = std::function<void(const std::function<void()>&)>;

/// A workload's exchange with its variant, algorithm and communicator. Every member is collective.
class BoundExchange {
 public:
  /// `collective` names the operation whose algorithm the config may choose. Throws Skip on every rank.
  BoundExchange(detail::ExchangeParts parts, const Settings& config, const std::string& collective);

  /// Must be in force for each of the calls below.
  const Overrides& algorithm() const { return algorithm_.overrides(); }

  void initialize() { steps_.initialize(); }
  void free();
  /// Packs, runs every step with `overlap` (which may be empty) in the first, and unpacks.
  void run(const Overlap& overlap);
  /// The same several times, with as little as can be between two MPI calls.
  void repeat(std::int64_t repeats, const Overlap& overlap);

  struct StageSeconds {
    double start = 0;
    double completion = 0;
  };
  /// Runs the steps alone, with a clock around each stage.
  StageSeconds run_stages();

  const detail::ExchangeParts& parts() const { return parts_; }
  const Variant& variant() const { return variant_; }
  /// Whether the communicator still has the strict ordering hint.
  bool kept_strict_hint() const;

 private:
  int try_collectives() const;

  detail::ExchangeParts parts_;
  const Variant& variant_;
  AlgorithmChoice algorithm_;
  Communicator comm_;
  detail::StepRequests steps_;
  /// All that there is to a blocking exchange with no packing or staging; empty for any other.
  std::vector<std::function<int(MPI_Comm)>> plain_calls_;
};

}  // namespace teamtune
