#pragma once

// Two ways to make one call, timed in turns within one launch.

#include <array>
#include <optional>
#include <teamtune/settings.hpp>

#include "mpi/exchange/algorithm.hpp"
#include "mpi/rules/plain_call.hpp"
#include "mpi/world.hpp"

namespace teamtune {

/// One value for each way in which programs meet a call: in a loop on data that does not change, and after a barrier
/// on data that has just been written.
using ByPace = std::array<double, 2>;

/// Every member is collective.
class TimedCall {
 public:
  /// An empty `algorithm` is whatever the library, or its file of rules, chooses. Throws Skip for one it would not run.
  TimedCall(PlainCall& call, const Settings& algorithm);

  /// Returns the seconds of a call.
  double warm_up() const;
  double sample(std::size_t pace, std::int64_t calls) const;

 private:
  MPI_Comm comm() const { return own_comm_ ? own_comm_->get() : MPI_COMM_WORLD; }

  PlainCall& call_;
  AlgorithmChoice choice_;
  std::optional<Communicator> own_comm_;
};

struct PairedTimes {
  /// The first one's.
  ByPace seconds;
  /// The first one's time over the second's.
  ByPace ratios;
};

/// Without a second, the ratios are 1.
PairedTimes time_in_turns(const TimedCall& first, const std::optional<TimedCall>& second);

/// Leaves `place` empty for an algorithm that the library would not run.
void enter(std::optional<TimedCall>& place, PlainCall& call, const Settings& algorithm);

}  // namespace teamtune
