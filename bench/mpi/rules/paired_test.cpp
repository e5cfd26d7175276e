#include "mpi/rules/paired_test.hpp"

#include <algorithm>
#include <teamtune/errors.hpp>

#include "measure/sampling.hpp"
#include "measure/statistics.hpp"
#include "mpi/exchange/pace.hpp"

namespace teamtune {
namespace {

constexpr double paired_sample_seconds = 3e-4;
constexpr double slow_call_seconds = 3e-3;

}  // namespace

TimedCall::TimedCall(PlainCall& call, const Settings& algorithm)
    : call_(call), choice_({call.collective()}, algorithm) {
  if (algorithm.empty()) return;
  require_fit({call.collective()}, algorithm, {.ranks = world().size(), .count = call.count(), .bytes = call.bytes()});
  {
    const Overrides::Scope chosen(choice_.overrides());
    MPI_Comm copy = MPI_COMM_NULL;
    check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &copy));
    own_comm_.emplace(copy);
  }
  choice_.require_heeded([&] { return call.run(comm()); });
}

double TimedCall::warm_up() const {
  // MPICH sets its shared memory up at a communicator's fifth call.
  constexpr int warming_calls = 5;
  const double first = sample(0, 1);
  if (first > 10 * slow_call_seconds) return first;
  sample(0, warming_calls);
  return sample(0, 1);
}

double TimedCall::sample(std::size_t pace, std::int64_t calls) const {
  const Overrides::Scope chosen(choice_.overrides());
  const Pace how{.isolated = pace == 1, .prepare = [&] { call_.rewrite(); }};
  return how.time(calls, [&] { check_mpi(call_.run(comm())); });
}

PairedTimes time_in_turns(const TimedCall& first, const std::optional<TimedCall>& second) {
  const double pilot = std::max(first.warm_up(), second ? second->warm_up() : 0);
  PairedTimes paired{};
  for (std::size_t pace = 0; pace < paired.seconds.size(); ++pace) {
    // A barrier may take far longer than the call that follows it.
    const std::int64_t calls = std::min<std::int64_t>(batch_for(pilot, paired_sample_seconds), pace == 0 ? 1000 : 30);
    std::vector<double> seconds;
    std::vector<double> ratios;
    for (int turn = pilot > slow_call_seconds ? 3 : 7; turn > 0; --turn) {
      double theirs = second && turn % 2 == 0 ? second->sample(pace, calls) : 0;
      const double ours = seconds.emplace_back(first.sample(pace, calls));
      if (second && turn % 2 == 1) theirs = second->sample(pace, calls);
      ratios.push_back(second ? ours / theirs : 1);
    }
    paired.seconds.at(pace) = median(seconds);
    paired.ratios.at(pace) = median(ratios);
  }
  return paired;
}

void enter(std::optional<TimedCall>& place, PlainCall& call, const Settings& algorithm) {
  try {
    place.emplace(call, algorithm);
  } catch (const Skip&) {
    place.reset();
  }
}

}  // namespace teamtune
