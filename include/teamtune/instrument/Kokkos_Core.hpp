// With this folder first on the include path, every parallel_for and parallel_reduce of a program is a site.

#pragma GCC system_header
#ifdef TEAMTUNE_INSTRUMENTED
#include_next <Kokkos_Core.hpp>
#else
#define TEAMTUNE_INSTRUMENTED

// clang-format off: Kokkos's other overloads forward to ours only if those are declared before them.
#include <teamtune/detail/instrument_ahead.hpp>
#include_next <Kokkos_Core.hpp>
#include <teamtune/detail/instrument.hpp>
// clang-format on

// A program that counts its own memory would otherwise hide its Views from us.
#define set_allocate_data_callback(...) \
  set_allocate_data_callback(::teamtune::detail::KokkosBackend::chained<true>(__VA_ARGS__))
#define set_deallocate_data_callback(...) \
  set_deallocate_data_callback(::teamtune::detail::KokkosBackend::chained<false>(__VA_ARGS__))
#endif
