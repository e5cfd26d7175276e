// Preloaded to make pow slow on the simulated clock, whatever it costs on this machine.

#include "simulated_clock.hpp"

// Under its own name, nvcc would take it for device code too.
extern "C" double costly_pow(double base, double exponent) noexcept __asm__("pow");

double costly_pow(double base, double exponent) noexcept {
  constexpr int calls_per_millisecond = 100'000;
  thread_local int calls = 0;
  if (++calls % calls_per_millisecond == 0) teamtune::test::spend(1e-3);
  return exponent == -0.5 ? 1 / __builtin_sqrt(base) : static_cast<double>(__builtin_powl(base, exponent));
}
