#include "mpi/rules/paired_test.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <teamtune/errors.hpp>

#include "launch/exchange/pace.hpp"
#include "measure/sampling.hpp"
#include "measure/statistics.hpp"
#include "mpi/exchange/algorithm.hpp"
#include "mpi/rules/collective_call.hpp"
#include "mpi/rules/rule.hpp"
#include "mpi/world.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {
namespace {

constexpr double paired_sample_seconds = 3e-4;
constexpr double slow_call_seconds = 3e-3;

// Fresh memory takes longer to get than a call on it does, so it is kept from one call to the next.
std::span<char> room_in(std::vector<char>& kept, std::int64_t bytes) {
  // A pointer must not be null, even to no bytes.
  if (std::ssize(kept) <= bytes) kept = std::vector<char>(1 + bytes);
  return std::span(kept).first(bytes);
}

// A blocking collective as an unmodified program calls it, on the host's memory. There is one at a time.
struct PlainCall {
  static inline std::vector<char> kept_out;
  static inline std::vector<char> kept_in;

  std::string collective;
  // One rank's part.
  std::int64_t bytes;
  int count = static_cast<int>(bytes / element_bytes(collective));
  MPI_Datatype type = is_reduction(collective) ? MPI_DOUBLE : MPI_BYTE;
  std::span<char> out = room_in(kept_out, bytes*(sends_to_each(collective) ? world().size() : 1));
  std::span<char> in = room_in(kept_in, bytes*(receives_from_each(collective) ? world().size() : 1));

  int run(MPI_Comm comm) const {
    return call_collective(collective, {out.data(), count, type}, {in.data(), count, type}, MPI_SUM, 0, comm);
  }

  // Makes a large message as new as one that has just been computed.
  void rewrite() const {
    if (static_cast<double>(bytes) >= rewrite_from_bytes) rewrite_lines({.data = out.data(), .bytes = out.size()});
  }
};

class TimedCall {
 public:
  // Throws Skip for an algorithm that the library would not run.
  TimedCall(const PlainCall& call, const Settings& algorithm)
      : call_(call), choice_(overrides_for({call.collective}, algorithm)) {
    if (algorithm.empty()) return;
    require_fit({call.collective}, algorithm, {.ranks = world().size(), .count = call.count, .bytes = call.bytes});
    const Overriding chosen(choice_);
    own_comm_.emplace(from_mpi<MPI_Comm>(MPI_Comm_dup, MPI_COMM_WORLD));
    require_heeded(algorithm, [&] { return call.run(comm()); });
  }

  // Returns the seconds of a call.
  double warm_up() const {
    // MPICH sets its shared memory up at a communicator's fifth broadcast or reduction.
    constexpr int warming_calls = 4;
    const double first = sample(0, 1);
    if (first > 10 * slow_call_seconds) return first;
    const double second = sample(0, 1);
    if (second > slow_call_seconds && receives_from_each(call_.collective)) return second;
    sample(0, warming_calls);
    return sample(0, 1);
  }

  double sample(std::size_t pace, std::int64_t calls) const {
    const Overriding chosen(choice_);
    const Pace how{.ranks = world(), .isolated = pace == 1, .prepare = [&] { call_.rewrite(); }};
    return how.time(calls, [&] { check_mpi(call_.run(comm())); });
  }

 private:
  MPI_Comm comm() const { return own_comm_ ? own_comm_->get() : MPI_COMM_WORLD; }

  const PlainCall& call_;
  Overrides choice_;
  std::optional<Communicator> own_comm_;
};

std::unique_ptr<TimedCall> unless_skipped(const PlainCall& call, const Settings& algorithm) {
  try {
    return std::make_unique<TimedCall>(call, algorithm);
  } catch (const Skip&) {
    return nullptr;
  }
}

PairedTimes time_in_turns(const TimedCall& first, const TimedCall* second) {
  const double pilot = std::max(first.warm_up(), second != nullptr ? second->warm_up() : 0);
  PairedTimes paired{};
  for (std::size_t pace = 0; pace < paired.seconds.size(); ++pace) {
    const std::int64_t calls =
        std::min<std::int64_t>(batch_for(pilot, paired_sample_seconds), pace == 0 ? 1000 : most_isolated_repeats);
    std::vector<double> seconds;
    std::vector<double> ratios;
    for (int turn = pilot > slow_call_seconds ? 3 : 7; turn > 0; --turn) {
      double theirs = second != nullptr && turn % 2 == 0 ? second->sample(pace, calls) : 0;
      const double ours = seconds.emplace_back(first.sample(pace, calls));
      if (second != nullptr && turn % 2 == 1) theirs = second->sample(pace, calls);
      ratios.push_back(second != nullptr ? ours / theirs : 1);
    }
    paired.seconds.at(pace) = median(seconds);
    paired.ratios.at(pace) = median(ratios);
  }
  return paired;
}

// Libraries change their protocols at powers of two, and programs use them, so those are tried first.
std::int64_t middle_of(std::int64_t below, std::int64_t above, std::int64_t unit) {
  const double middle = std::sqrt(static_cast<double>(std::max(below, unit)) * static_cast<double>(above));
  const std::int64_t power = std::llround(std::exp2(std::round(std::log2(middle))));
  if (below < power && power < above) return power;
  return std::clamp<std::int64_t>(std::llround(middle) / unit * unit, below + unit, above - unit);
}

}  // namespace

PairedTimes time_against(const std::string& collective, std::int64_t bytes, const Settings& algorithm) {
  const PlainCall call{.collective = collective, .bytes = bytes};
  const auto named = unless_skipped(call, algorithm);
  return time_in_turns(TimedCall(call, {}), named.get());
}

bool wins(const std::string& collective, std::int64_t bytes, const Settings& algorithm, const Settings& other) {
  const PlainCall call{.collective = collective, .bytes = bytes};
  const auto theirs = unless_skipped(call, other);
  const auto ours = unless_skipped(call, algorithm);
  if (!theirs || !ours) return ours != nullptr;
  return geometric_mean(time_in_turns(*theirs, ours.get()).ratios) > 1;
}

std::pair<std::int64_t, std::int64_t> bisect(std::int64_t below, std::int64_t above, std::int64_t unit,
                                             const std::function<bool(std::int64_t)>& upper_wins) {
  while (above - below > std::max(unit, below / 10)) {
    const std::int64_t middle = middle_of(below, above, unit);
    (upper_wins(middle) ? above : below) = middle;
  }
  return {below, above};
}

}  // namespace teamtune
