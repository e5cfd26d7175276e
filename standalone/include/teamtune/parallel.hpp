// teamtune::parallel_for and teamtune::parallel_reduce, with the winners of teamtune_standalone/winners.hpp.

#pragma GCC system_header
#ifdef TEAMTUNE_LINKED
#include_next <teamtune/parallel.hpp>
#else
#include <Kokkos_Core.hpp>
#include <teamtune_standalone/sites.hpp>
#endif
