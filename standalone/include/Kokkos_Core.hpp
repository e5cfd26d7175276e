// With this folder first on the include path, each parallel_for and parallel_reduce that has a winner in
// teamtune_standalone/winners.hpp runs with it.

#pragma GCC system_header
// A build that links teamtune is for tuning, or runs with a table.
#if defined(TEAMTUNE_INSTRUMENTED) || defined(TEAMTUNE_LINKED)
#include_next <Kokkos_Core.hpp>
#elif !defined(__CUDACC__) && !defined(__HIP__) && !defined(__SYCL_DEVICE_ONLY__) && \
    (!defined(__cpp_rtti) || !defined(__cpp_exceptions))
#error \
    "teamtune's export needs RTTI and exceptions: drop -fno-rtti and -fno-exceptions, or compile this file without the export"
#else
#define TEAMTUNE_INSTRUMENTED

// clang-format off: Kokkos's other overloads forward to ours only if those are declared before them.
#include <teamtune_standalone/ahead.hpp>
#include_next <Kokkos_Core.hpp>
#include <teamtune_standalone/sites.hpp>
#include <teamtune_standalone/instrument.hpp>
// clang-format on
#endif
