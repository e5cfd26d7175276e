#pragma once

// A Monte Carlo estimate of pi. Each task borrows a random-number stream from a pool, throws its darts and puts the
// stream back. Nothing about a stream is atomic: the token alone keeps two tasks off it.

#include <teamtune/teamtune.hpp>

namespace teamtune::kernels {

/// On a CPU each fills a cache line, so that threads do not contend for their neighbours'.
struct alignas(on_gpu ? 16 : 64) Stream {
  std::int64_t draws;
  std::int64_t hits;
};

using Streams = Kokkos::View<Stream*>;

/// 1 when this dart of this stream lands inside the circle.
KOKKOS_INLINE_FUNCTION int dart(int stream, std::int64_t draw) {
  const std::uint64_t bits = mix_bits((static_cast<std::uint64_t>(stream) << 40U) + draw);
  const std::uint64_t x = bits >> 33U;
  const std::uint64_t y = bits & 0x7fff'ffffU;
  return (x * x) + (y * y) < (std::uint64_t{1} << 62U) ? 1 : 0;
}

template <class Tokens>
struct ThrowDarts {
  Tokens tokens;
  Streams streams;
  std::int64_t tasks;
  int draws;
  Holder holder;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    if (holder == Holder::team) {
      task(Kokkos::PerTeam(team), Kokkos::TeamVectorRange(team, draws));
    } else if ((std::int64_t{team.league_rank()} * team.team_size()) + team.team_rank() < tasks) {
      task(Kokkos::PerThread(team), Kokkos::ThreadVectorRange(team, draws));
    }
  }

  template <class Scope, class Range>
  KOKKOS_FUNCTION void task(const Scope& scope, const Range& darts) const {
    int token = 0;
    Kokkos::single(scope, [&](int& taken) { taken = tokens.acquire(); }, token);
    const Stream before = streams(token);
    int hits = 0;
    Kokkos::parallel_reduce(darts, [&](int i, int& sum) { sum += dart(token, before.draws + i); }, hits);
    Kokkos::single(scope, [&] {
      streams(token) = {before.draws + draws, before.hits + hits};
      tokens.release(token);
    });
  }
};

/// Replays a stream. Its draws count only if its hits are what those draws give.
struct AuditStream {
  Streams streams;
  std::int64_t most_draws;

  KOKKOS_FUNCTION void operator()(int token, std::int64_t& sound_draws) const {
    const Stream stream = streams(token);
    std::int64_t hits = 0;
    for (std::int64_t draw = 0; draw < smaller(stream.draws, most_draws); ++draw) hits += dart(token, draw);
    if (hits == stream.hits) sound_draws += stream.draws;
  }
};

template <class Tokens>
void tune_token_pool(TeamProblem& problem) {
  const std::int64_t tasks = problem.size("tasks");
  const auto draws = static_cast<int>(problem.size("draws"));
  const Holder holder = problem.text("holder") == "team" ? Holder::team : Holder::thread;
  constexpr int max_factor = 16;
  const Streams streams("teamtune::token_pool::streams",
                        static_cast<std::size_t>(max_factor) * ExecutionSpace().concurrency());
  int used = 1;

  const auto fill = [&](std::int64_t value) {
    Kokkos::deep_copy(Kokkos::subview(streams, std::make_pair(0, used)), Stream{value, value});
  };
  problem.reset([&] { fill(0); });
  // Two holders of one token start from the same place in its stream, and the darts of one are lost.
  problem.verify([&] { fill(-1); },
                 [&]() -> std::string {
                   std::int64_t sound = 0;
                   Kokkos::parallel_reduce("teamtune::token_pool::audit", used, AuditStream{streams, tasks * draws},
                                           sound);
                   if (sound == tasks * draws) return {};
                   return "the streams account for " + std::to_string(sound) + " of " + std::to_string(tasks * draws) +
                          " draws, as happens when two tasks hold one token";
                 });
  problem.tune([&](const Config& config) {
    if (config.number("token_factor") > max_factor) throw Skip("this workload has streams for token factors up to 16");
    const int size = config.token_pool_size(holder, sizeof(Stream));
    used = std::max(used, size);
    return team_for(holder == Holder::team ? League(tasks) : one_per_thread(tasks),
                    ThrowDarts<Tokens>{Tokens(size), streams, tasks, draws, holder});
  });
}

}  // namespace teamtune::kernels
