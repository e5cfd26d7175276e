#pragma once

// Hints for compilers. Each is for a CPU or for a GPU, and does nothing on the other.

#include <Kokkos_Macros.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define TEAMTUNE_GPU_BUILD
#endif
#define TEAMTUNE_PRAGMA(text) _Pragma(#text)

// SIMD marks the loop over lanes as the one to vectorise; without a count of lanes, a CPU's compiler may fill only half
// of the widest registers. PREFETCH starts a load into cache level 1 or 2, which nothing waits for.
#ifdef TEAMTUNE_GPU_BUILD
#define TEAMTUNE_SIMD
#define TEAMTUNE_SIMD_OF(lanes)
#define TEAMTUNE_PREFETCH(address, cache) static_cast<void>(address)
#else
#define TEAMTUNE_SIMD TEAMTUNE_PRAGMA(omp simd)
#define TEAMTUNE_SIMD_OF(lanes) TEAMTUNE_PRAGMA(omp simd simdlen(lanes))
#define TEAMTUNE_PREFETCH(address, cache) __builtin_prefetch(address, 0, 4 - (cache))
#endif

// How far a GPU's compiler unrolls the next loop. Left to itself, it spends registers that other threads could use.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TEAMTUNE_UNROLL(count) TEAMTUNE_PRAGMA(unroll count)
#else
#define TEAMTUNE_UNROLL(count)
#endif
