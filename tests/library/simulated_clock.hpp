#pragma once

// How a test's program says what its work takes. simulated_clock.cpp describes the clock.

#include <chrono>
#include <thread>

extern "C" {
[[gnu::weak]] void simulated_spend(double seconds);
[[gnu::weak]] void simulated_hang();
[[gnu::weak]] void simulated_wait_for_ranks();
[[gnu::weak]] void simulated_wait_in_next_call(double seconds);
}

namespace teamtune::test {

/// Without the simulated clock, as in benchmarks, it sleeps.
inline void spend(double seconds) {
  if (simulated_spend != nullptr) return simulated_spend(seconds);
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

[[noreturn]] inline void hang() {
  if (simulated_hang != nullptr) simulated_hang();
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Makes the next MPI call take so long in a profile.
inline void wait_in_next_call(double seconds) {
  if (simulated_wait_in_next_call != nullptr) simulated_wait_in_next_call(seconds);
}

}  // namespace teamtune::test
