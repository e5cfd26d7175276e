// Kokkos's own defines parallel_for without Kokkos_Core.hpp, and our overloads must be declared before that.

#pragma GCC system_header
#include <Kokkos_Core.hpp>
#include_next <Kokkos_StaticCrsGraph.hpp>
